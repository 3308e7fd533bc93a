//! `BadgeService`, for the badges and users that a test has described with `world.badge` and `world.user`.

use rustc_hash::FxHashMap;

use super::players::{Users, is_in_server, user};
use crate::engine::cloud::lookups::ROUND_TRIP;
use crate::engine::cloud::meter::Meter;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::Text;
use crate::event::Gap;
use crate::vm::{Kind, Result, Ret};

const MAX_BATCH: usize = 10;
const DESCRIBE_BADGE: &str = "world.badge describes the badge";
const DESCRIBE_OWNER: &str = "world.user lists the user's badges";

#[derive(Clone)]
struct Badge {
    name: Text,
    description: Text,
    icon: f64,
    is_enabled: bool,
}

#[derive(Default)]
struct Badges(FxHashMap<i64, Badge>);

/// This realm's calls in the last minute.
#[derive(Default)]
struct Usage(FxHashMap<&'static str, Meter>);

pub fn bind(api: &mut Api) {
    api.class("BadgeService")
        .method("AwardBadge", award)
        .method("AwardBadgeAsync", award)
        .method("UserHasBadge", has)
        .method("UserHasBadgeAsync", has)
        .method("CheckUserBadgesAsync", check_many)
        .method("GetBadgeInfoAsync", |scope, this| {
            let id = scope.arg(2)?;
            scope.look_up(this, ROUND_TRIP, DESCRIBE_BADGE, move |scope| {
                let Badge { name, description, icon, is_enabled } = badge(scope, id)?;
                Some(Payload::dictionary([
                    ("Name", name.into()),
                    ("Description", description.into()),
                    ("IconImageId", icon.into()),
                    ("IsEnabled", is_enabled.into()),
                ]))
            })
        });
}

fn badge(scope: &Scope, id: i64) -> Option<Badge> {
    scope.world.states.get::<Badges>().borrow().0.get(&id).cloned()
}

/// Gives the user that a call is about, and counts the call against its limit: `base` a minute, and `each` more for
/// each player. Roblox does not say what happens past that limit, nor when a client asks about another user, so both
/// are gaps.
fn begin(scope: &Scope, member: &'static str, (base, each): (usize, usize)) -> Result<i64> {
    let id: i64 = scope.arg(2)?;
    if scope.local_player().is_some_and(|player| scope.player_with_id(id as f64) != Some(player)) {
        return Err(scope.gap(Gap::of("BadgeService", member).when("on a client, for another user")));
    }
    let limit = base + each * scope.server().clients().len();
    if !scope.realm.states.get::<Usage>().borrow_mut().0.entry(member).or_default().admits(scope, 1, limit) {
        return Err(scope.gap(Gap::of("BadgeService", member).when("beyond its rate limit")));
    }
    Ok(id)
}

/// `None` if it is unknown. A player in the server starts without any badge that a test has described. Any other user
/// may be a real one, who could own it.
fn owns(scope: &Scope, user_id: i64, badge_id: i64) -> Option<bool> {
    let user = user(scope, user_id);
    let is_owned = user.awarded.contains(&badge_id) || user.badges.iter().flatten().any(|&id| id == badge_id);
    let is_known = user.badges.is_some() || is_in_server(scope, user_id) && badge(scope, badge_id).is_some();
    (is_owned || is_known).then_some(is_owned)
}

fn has(scope: &Scope, this: Instance) -> Result<Ret> {
    let (user_id, badge_id) = (begin(scope, "UserHasBadgeAsync", (50, 35))?, scope.arg(3)?);
    scope.look_up(this, ROUND_TRIP, DESCRIBE_OWNER, move |scope| owns(scope, user_id, badge_id).map(Into::into))
}

fn check_many(scope: &Scope, this: Instance) -> Result<Ret> {
    let user_id = begin(scope, "CheckUserBadgesAsync", (10, 5))?;
    scope.expect(3, Kind::Table)?;
    let asked = scope.items::<i64>(3).filter(|ids| ids.len() <= MAX_BATCH);
    let asked = asked.ok_or_else(|| {
        scope.gap(Gap::of("BadgeService", "CheckUserBadgesAsync").when(format!("not up to {MAX_BATCH} ids")))
    })?;
    scope.look_up(this, ROUND_TRIP, DESCRIBE_OWNER, move |scope| {
        let mut found = Vec::new();
        for id in asked {
            if owns(scope, user_id, id)? {
                found.push(Payload::from(id as f64));
            }
        }
        Some(Payload::Array(found))
    })
}

fn award(scope: &Scope, this: Instance) -> Result<Ret> {
    if scope.is_client() {
        return Err(scope.gap(Gap::of("BadgeService", "AwardBadgeAsync").when("on a client")));
    }
    let (user_id, badge_id) = (begin(scope, "AwardBadgeAsync", (50, 35))?, scope.arg(3)?);
    let is_here = is_in_server(scope, user_id);
    scope.look_up(this, ROUND_TRIP, DESCRIBE_BADGE, move |scope| {
        let is_awarded = badge(scope, badge_id)?.is_enabled && is_here && owns(scope, user_id, badge_id) != Some(true);
        if is_awarded {
            scope.world.states.get::<Users>().borrow_mut().0.entry(user_id).or_default().awarded.insert(badge_id);
        }
        Some(is_awarded.into())
    })
}

pub fn describe(scope: &Scope) -> Result<Ret> {
    let badge =
        Badge { name: scope.arg(2)?, description: scope.arg(3)?, icon: scope.arg(4)?, is_enabled: scope.arg(5)? };
    scope.world.states.get::<Badges>().borrow_mut().0.insert(scope.arg(1)?, badge);
    scope.ret(())
}
