//! `Teams`, `Team`, and the three properties that put a player on one.

use rustc_hash::FxHashSet;

use crate::engine::datatypes::{BrickColor, Color3};
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::value::Value;
use crate::engine::world::Scope;
use crate::vm::Result;

/// Players whose team was removed. Roblox does not say whether they become neutral.
#[derive(Default)]
struct Stranded(FxHashSet<Instance>);

fn white() -> BrickColor {
    BrickColor::nearest(Color3::from_bytes([242, 243, 243]))
}

pub fn bind(api: &mut Api) {
    api.class("Teams").method("GetTeams", |scope, _| scope.ret(teams(scope)));
    api.class("Team")
        .events(&["PlayerAdded", "PlayerRemoved"])
        .method("GetPlayers", |scope, this| scope.ret(members(scope, this)))
        .after_change("TeamColor", |scope, this, _| {
            let color = scope.read_named(this, "TeamColor")?;
            members(scope, this)
                .into_iter()
                .try_for_each(|player| scope.store_named(player, "TeamColor", color.clone()))
        });
    api.class("Player")
        .stored("Neutral", true)
        .stored("TeamColor", white())
        .guard("Team", |scope, this| check_settled(scope, this, "Team"))
        .guard("TeamColor", |scope, this| check_settled(scope, this, "TeamColor"))
        .guard("Neutral", |scope, this| {
            let is_stranded = scope.world.states.get::<Stranded>().borrow().0.contains(&this);
            let is_unknown = is_stranded && !is_neutral(scope, this) && team_of(scope, this).is_none();
            if is_unknown { Err(scope.gap("Player.Neutral")) } else { Ok(()) }
        })
        .setter("Team", |scope, this, team| set_team(scope, this, team.get()))
        .setter("TeamColor", |scope, this, color| {
            let has_color = |team: &Instance| scope.read_named(*team, "TeamColor").is_ok_and(|it| it == color);
            let team = teams(scope).into_iter().find(has_color);
            scope.store_named(this, "TeamColor", color)?;
            scope.store_named(this, "Team", team)
        })
        .after_change("Team", |scope, this, old| {
            if let Some(old) = old.get().filter(|_| !is_neutral(scope, this)) {
                scope.fire_event(old, "PlayerRemoved", &[this.into()]);
            }
            announce(scope, this, "PlayerAdded");
            Ok(())
        })
        .after_change("Neutral", |scope, this, _| {
            let event = if is_neutral(scope, this) { "PlayerRemoved" } else { "PlayerAdded" };
            scope.reference(this, "Team").into_iter().for_each(|team| scope.fire_event(team, event, &[this.into()]));
            Ok(())
        });
}

/// Roblox's pages for `Team` and `Player.Neutral` disagree on whether a neutral player keeps a team.
fn check_settled(scope: &Scope, player: Instance, member: &str) -> Result<()> {
    let is_disputed = is_neutral(scope, player) && scope.reference(player, "Team").is_some();
    if is_disputed { Err(scope.gap(scope.member_name(player, member))) } else { Ok(()) }
}

/// A team that leaves `Teams` loses its players.
pub fn moved(scope: &Scope, team: Instance, old: Option<Instance>) -> Result<()> {
    if scope.is_client() || old.is_none() || old != scope.find_service("Teams") {
        return Ok(());
    }
    let mut players = scope.players().into_iter().filter(|&player| scope.reference(player, "Team") == Some(team));
    players.try_for_each(|player| {
        scope.world.states.get::<Stranded>().borrow_mut().0.insert(player);
        scope.store_named(player, "Team", Value::Nil)
    })
}

fn teams(scope: &Scope) -> Vec<Instance> {
    scope.children_of_class(scope.find_service("Teams"), "Team")
}

fn is_neutral(scope: &Scope, player: Instance) -> bool {
    scope.get(player, "Neutral").unwrap_or(true)
}

fn team_of(scope: &Scope, player: Instance) -> Option<Instance> {
    scope.reference(player, "Team").filter(|_| !is_neutral(scope, player))
}

fn members(scope: &Scope, team: Instance) -> Vec<Instance> {
    scope.players().into_iter().filter(|&player| team_of(scope, player) == Some(team)).collect()
}

fn set_team(scope: &Scope, player: Instance, team: Option<Instance>) -> Result<()> {
    let color = team.map_or(Ok(Value::from(white())), |team| scope.read_named(team, "TeamColor"))?;
    scope.store_named(player, "TeamColor", color)?;
    scope.store_named(player, "Team", team)?;
    scope.store_named(player, "Neutral", team.is_none())
}

/// Fires an event of the player's team.
pub fn announce(scope: &Scope, player: Instance, event: &'static str) {
    team_of(scope, player).into_iter().for_each(|team| scope.fire_event(team, event, &[player.into()]));
}

/// Puts a new player on the smallest team that takes them.
pub fn assign(scope: &Scope, player: Instance) -> Result<()> {
    let open = teams(scope).into_iter().filter(|&team| scope.get(team, "AutoAssignable").unwrap_or(false));
    open.min_by_key(|&team| members(scope, team).len()).map_or(Ok(()), |team| set_team(scope, player, Some(team)))
}
