//! Two parts that begin or cease to touch. Neither moves.

use super::{check, finish, is_outside_workspace};
use crate::engine::reflection::Api;
use crate::engine::services::space::watch_contacts;
use crate::engine::signal::Topic;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::{Result, Ret};

pub fn bind(api: &mut Api) {
    api.class("BasePart")
        .event_on_request_with("Touched", |scope, this| {
            check_can_touch(scope, this).map(|()| watch_contacts(scope, this))
        })
        .event_on_request_with("TouchEnded", check_can_touch)
        .after_change("CanTouch", |scope, this, _| {
            if !scope.tree().flag(this, "CanTouch") {
                ["Touched", "TouchEnded"]
                    .into_iter()
                    .for_each(|event| scope.disconnect_topic(this, &Topic::Event(event)));
            }
            Ok(())
        });
    api.class("Humanoid").events_on_request(&["Touched"]);
}

fn check_can_touch(scope: &Scope, part: Instance) -> Result<()> {
    check(scope, "listen for touches on", part, &[(!scope.tree().flag(part, "CanTouch"), "its CanTouch is false")])
}

pub fn touch(scope: &Scope) -> Result<Ret> {
    let parts = [scope.arg_of_class(1, "BasePart")?, scope.arg_of_class(2, "BasePart")?];
    let is_beginning: bool = scope.arg(3)?;
    let are_anchored = parts.iter().all(|&part| scope.tree().flag(part, "Anchored"));
    for part in parts {
        let obstacles = [
            (parts[0] == parts[1], "a part does not touch itself"),
            (is_outside_workspace(scope, part), "it is not in the workspace"),
            (!scope.tree().flag(part, "CanTouch"), "its CanTouch is false"),
            (are_anchored, "both parts are anchored"),
        ];
        check(scope, "touch", part, &obstacles)?;
    }
    if scope.find_service("Workspace").is_some_and(|it| scope.tree().flag(it, "TouchesUseCollisionGroups")) {
        return Err(scope.gap("Workspace.TouchesUseCollisionGroups"));
    }
    // A part that only a client has is touched only there.
    let server = scope.server();
    let origin = if parts.iter().all(|&part| server.present(part).is_ok()) { &server } else { scope };
    if is_beginning {
        respond(origin, parts[0], parts[1])?;
        respond(origin, parts[1], parts[0])?;
    }
    origin.here_and_across(move |scope| {
        if parts.iter().all(|&part| scope.present(part).is_ok()) {
            announce(scope, parts[0], parts[1], is_beginning);
            announce(scope, parts[1], parts[0], is_beginning);
        }
    });
    finish(scope)
}

/// What the engine itself does when a character's `limb` meets a part.
fn respond(scope: &Scope, part: Instance, limb: Instance) -> Result<()> {
    let humanoid_in = |model: Option<Instance>| scope.tree().child_of_class(model?, "Humanoid");
    let (character, is_on) = (scope.parent_of(limb), |name| scope.tree().flag(part, name));
    if humanoid_in(character).is_none() {
        return Ok(());
    }
    let is_dropped_tool = |tool| scope.class_of(tool).is_a("Tool") && humanoid_in(scope.parent_of(tool)).is_none();
    match scope.class_of(part).name {
        "Seat" | "VehicleSeat" if !is_on("Disabled") => Err(scope.gap(scope.member_name(part, "Occupant"))),
        "SpawnLocation" if is_on("Enabled") && is_on("AllowTeamChangeOnTouch") => {
            let Some(player) = character.and_then(|it| scope.player_of(it)) else { return Ok(()) };
            ["TeamColor", "Neutral"]
                .iter()
                .try_for_each(|name| scope.write_named(player, name, scope.read_named(part, name)?))
        }
        _ if scope.name_of(part) == "Handle" && scope.parent_of(part).is_some_and(is_dropped_tool) => {
            Err(scope.gap("Tool.Equipped(by touching its Handle)"))
        }
        _ => Ok(()),
    }
}

fn announce(scope: &Scope, part: Instance, other: Instance, is_beginning: bool) {
    scope.fire_requested(part, if is_beginning { "Touched" } else { "TouchEnded" }, &[other.into()]);
    let model = scope.parent_of(part).filter(|&model| is_beginning && !scope.is_inside(other, model));
    if let Some(humanoid) = model.and_then(|model| scope.tree().child_of_class(model, "Humanoid")) {
        scope.fire_requested(humanoid, "Touched", &[other.into(), part.into()]);
    }
}
