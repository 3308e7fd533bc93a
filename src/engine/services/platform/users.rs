//! What Roblox knows of a user: groups, friends, policy, and the data that they arrive with.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{answer, dictionary};
use crate::engine::payload::{self, Payload};
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::value::{Text, Value};
use crate::engine::world::Scope;
use crate::vm::{Kind, Result, Ret};

#[derive(Clone)]
struct Membership {
    group: i64,
    rank: f64,
    role: Text,
}

#[derive(Clone, Default)]
pub struct User {
    pub badges: BTreeSet<i64>,
    friends: Vec<i64>,
    groups: Vec<Membership>,
    policy: Option<Payload>,
    teleport_data: Option<Payload>,
}

#[derive(Default)]
pub struct Users(pub FxHashMap<i64, User>);

pub fn bind(api: &mut Api) {
    let player = api.class("Player");
    for name in ["IsInGroup", "IsInGroupAsync"] {
        player.method(name, |scope, this| answer(scope, membership(scope, this)?.is_some()));
    }
    for name in ["GetRankInGroup", "GetRankInGroupAsync"] {
        player.method(name, |scope, this| answer(scope, membership(scope, this)?.map_or(0.0, |it| it.rank)));
    }
    for name in ["GetRoleInGroup", "GetRoleInGroupAsync"] {
        player.method(name, |scope, this| answer(scope, membership(scope, this)?.map_or("Guest".into(), |it| it.role)));
    }
    for name in ["IsFriendsWith", "IsFriendsWithAsync"] {
        player.method(name, |scope, this| {
            let (own, other) = (id_of(scope, this)?, scope.arg(2)?);
            answer(scope, user(scope, own).friends.contains(&other) || user(scope, other).friends.contains(&own))
        });
    }
    player.method("GetJoinData", |scope, this| {
        scope.ret(&dictionary(user(scope, id_of(scope, this)?).teleport_data.map(|data| ("TeleportData", data))))
    });
    api.class("TeleportService").method("GetLocalPlayerTeleportData", |scope, _| {
        let player = scope.local_player().ok_or_else(|| scope.gap("TeleportService.GetLocalPlayerTeleportData"))?;
        scope.ret(user(scope, id_of(scope, player)?).teleport_data.as_ref())
    });
    api.class("PolicyService").method("GetPolicyInfoForPlayerAsync", |scope, _| {
        let policy = user(scope, id_of(scope, scope.arg_of_class(2, "Player")?)?).policy;
        answer(scope, policy.ok_or_else(|| scope.gap("PolicyService.GetPolicyInfoForPlayerAsync"))?)
    });
}

pub fn id_of(scope: &Scope, player: Instance) -> Result<i64> {
    Ok(scope.get::<f64>(player, "UserId")? as i64)
}

pub fn is_in_server(scope: &Scope, id: i64) -> bool {
    scope.player_with_id(id as f64).is_some()
}

pub fn user(scope: &Scope, id: i64) -> User {
    scope.world.states.get::<Users>().borrow().0.get(&id).cloned().unwrap_or_default()
}

fn membership(scope: &Scope, player: Instance) -> Result<Option<Membership>> {
    let group: i64 = scope.arg(2)?;
    Ok(user(scope, id_of(scope, player)?).groups.into_iter().find(|it| it.group == group))
}

/// Takes an id, then badges, friends, groups, policy and teleport data. Nil leaves one as it is.
pub fn describe(scope: &Scope) -> Result<Ret> {
    let id = scope.arg(1)?;
    let (mut user, is_given) = (user(scope, id), |index| scope.kind(index) != Kind::Nil);
    let ids = |index| scope.items::<i64>(index).ok_or_else(|| scope.bad_argument(index, "a list of ids"));
    if is_given(2) {
        user.badges = ids(2)?.into_iter().collect();
    }
    if is_given(3) {
        user.friends = ids(3)?;
    }
    if is_given(4) {
        user.groups.clear();
        scope.for_each(4, |group, held| {
            let (rank, role) = (scope.field(held, "rank"), scope.field::<Text>(held, "role"));
            let group = scope.read(group).ok_or_else(|| scope.bad_argument(4, "a table whose keys are group ids"))?;
            let (rank, role) = (rank.unwrap_or(1.0), role.unwrap_or_else(|| "Member".into()));
            user.groups.push(Membership { group, rank, role });
            Ok(())
        })?;
    }
    for (index, slot) in [(5, &mut user.policy), (6, &mut user.teleport_data)] {
        match payload::copy(scope, index)? {
            Payload::Value(Value::Nil) => {}
            given => *slot = Some(given),
        }
    }
    scope.world.states.get::<Users>().borrow_mut().0.insert(id, user);
    scope.ret(())
}
