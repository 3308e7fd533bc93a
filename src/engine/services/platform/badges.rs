//! `BadgeService`. A badge can be awarded unless the driver says that it is disabled.

use rustc_hash::FxHashMap;

use super::users::{Users, is_in_server, user};
use super::{answer, dictionary};
use crate::engine::payload::Payload;
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::value::Text;
use crate::engine::world::Scope;
use crate::vm::{Kind, Result, Ret};

const MAX_BATCH: usize = 10;

#[derive(Clone)]
struct Badge {
    name: Text,
    description: Text,
    icon: f64,
    is_enabled: bool,
}

#[derive(Default)]
struct Badges(FxHashMap<i64, Badge>);

pub fn bind(api: &mut Api) {
    api.class("BadgeService")
        .method("AwardBadge", award)
        .method("AwardBadgeAsync", award)
        .method("UserHasBadge", has)
        .method("UserHasBadgeAsync", has)
        .method("CheckUserBadgesAsync", |scope, _| {
            let owned = user(scope, known_user(scope, "CheckUserBadgesAsync")?).badges;
            scope.expect(3, Kind::Table)?;
            let asked = scope.items::<i64>(3).filter(|ids| ids.len() <= MAX_BATCH);
            let asked = asked.ok_or_else(|| scope.gap("BadgeService.CheckUserBadgesAsync"))?;
            let found = asked.into_iter().filter(|id| owned.contains(id)).map(|id| (id as f64).into());
            answer(scope, Payload::Array(found.collect()))
        })
        .method("GetBadgeInfoAsync", |scope, _| {
            let badge = badge(scope, scope.arg(2)?).ok_or_else(|| scope.gap("BadgeService.GetBadgeInfoAsync"))?;
            let info = [
                ("Name", badge.name.into()),
                ("Description", badge.description.into()),
                ("IconImageId", badge.icon.into()),
                ("IsEnabled", badge.is_enabled.into()),
            ];
            answer(scope, dictionary(info))
        });
}

fn badge(scope: &Scope, id: i64) -> Option<Badge> {
    scope.world.states.get::<Badges>().borrow().0.get(&id).cloned()
}

/// A client may ask only about its own user. One that the driver never made up may be a real one.
fn known_user(scope: &Scope, member: &str) -> Result<i64> {
    let id: i64 = scope.arg(2)?;
    let is_known = match scope.local_player() {
        Some(player) => scope.player_with_id(id as f64) == Some(player),
        None => is_in_server(scope, id) || scope.world.states.get::<Users>().borrow().0.contains_key(&id),
    };
    if is_known { Ok(id) } else { Err(scope.gap(format!("BadgeService.{member}"))) }
}

fn has(scope: &Scope, _: Instance) -> Result<Ret> {
    answer(scope, user(scope, known_user(scope, "UserHasBadgeAsync")?).badges.contains(&scope.arg(3)?))
}

fn award(scope: &Scope, _: Instance) -> Result<Ret> {
    let (user_id, badge_id) = (known_user(scope, "AwardBadgeAsync")?, scope.arg(3)?);
    if scope.is_client() {
        return Err(scope.gap("BadgeService.AwardBadgeAsync"));
    }
    let is_awarded = is_in_server(scope, user_id)
        && badge(scope, badge_id).is_none_or(|badge| badge.is_enabled)
        && scope.world.states.get::<Users>().borrow_mut().0.entry(user_id).or_default().badges.insert(badge_id);
    answer(scope, is_awarded)
}

pub fn describe(scope: &Scope) -> Result<Ret> {
    let badge =
        Badge { name: scope.arg(2)?, description: scope.arg(3)?, icon: scope.arg(4)?, is_enabled: scope.arg(5)? };
    scope.world.states.get::<Badges>().borrow_mut().0.insert(scope.arg(1)?, badge);
    scope.ret(())
}
