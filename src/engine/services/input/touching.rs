//! Two parts that begin or cease to touch. Neither moves.

use super::{check, finish, is_outside_workspace};
use crate::engine::players::pick_up_tool;
use crate::engine::reflection::Api;
use crate::engine::services::space::watch_contacts;
use crate::engine::signal::Topic;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::{Result, Ret};

const EVENTS: [&str; 2] = ["Touched", "TouchEnded"];
const TRANSMITTER: &str = "TouchTransmitter";

pub fn bind(api: &mut Api) {
    for event in EVENTS {
        api.class("BasePart").event_on_request_with(event, |scope, this| {
            let obstacle = (!scope.tree().flag(this, "CanTouch"), "its CanTouch is false");
            check(scope, "listen for touches on", this, &[obstacle]).and_then(|()| listen(scope, this))
        });
    }
    api.class("BasePart").after_change("CanTouch", |scope, this, _| {
        if !scope.tree().flag(this, "CanTouch") {
            EVENTS.into_iter().for_each(|event| scope.disconnect_topic(this, &Topic::Event(event)));
        }
        Ok(())
    });
    api.class("Humanoid").event_on_request_with("Touched", listen);
}

/// Whether a script listens to the touches of a part or a humanoid.
pub fn hears_touches(scope: &Scope, listener: Instance) -> bool {
    EVENTS.into_iter().any(|event| scope.is_heard(listener, &Topic::Event(event)))
}

/// The part itself, or a humanoid's limbs.
fn parts_of(scope: &Scope, listener: Instance) -> Vec<Instance> {
    if scope.class_of(listener).is_a("BasePart") {
        return vec![listener];
    }
    let tree = scope.tree();
    scope.parent_of(listener).into_iter().flat_map(|model| tree.children_of_class(model, "BasePart")).collect()
}

fn transmitter_of(scope: &Scope, part: Instance) -> Option<Instance> {
    scope.tree().child_of_class(part, TRANSMITTER)
}

fn humanoid_in(scope: &Scope, model: Option<Instance>) -> Option<Instance> {
    scope.humanoid_in(model?)
}

fn listen(scope: &Scope, listener: Instance) -> Result<()> {
    let parts = parts_of(scope, listener);
    watch_contacts(scope, listener, &parts);
    parts.into_iter().filter(|&part| transmitter_of(scope, part).is_none()).try_for_each(|part| {
        let properties = [("Name", "TouchInterest".into()), ("Archivable", false.into()), ("Parent", part.into())];
        scope.create_with(TRANSMITTER, &properties).map(|_| ())
    })
}

/// The last connection to a signal has ended. A part's `TouchTransmitter` goes with the last that needs it.
pub fn after_silence(scope: &Scope, listener: Instance, topic: &Topic) {
    if !matches!(topic, Topic::Event(event) if EVENTS.contains(event)) {
        return;
    }
    for part in parts_of(scope, listener) {
        let is_servers = |&transmitter: &Instance| scope.is_client() && scope.server().present(transmitter).is_ok();
        let Some(transmitter) = transmitter_of(scope, part).filter(|it| !is_servers(it)) else { continue };
        let humanoid = || humanoid_in(scope, scope.parent_of(part));
        if !hears_touches(scope, part) && !humanoid().is_some_and(|it| hears_touches(scope, it)) {
            scope.force_destroy(transmitter);
        }
    }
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

/// What the engine itself does when a character meets a part.
pub enum Response {
    Seat,
    ChangeTeam,
    PickUp,
}

pub fn response_of(scope: &Scope, part: Instance, limb: Instance) -> Option<Response> {
    let is_on = |name| scope.tree().flag(part, name);
    let is_dropped_tool =
        |tool| scope.class_of(tool).is_a("Tool") && humanoid_in(scope, scope.parent_of(tool)).is_none();
    let response = match scope.class_of(part).name {
        "Seat" | "VehicleSeat" if !is_on("Disabled") => Response::Seat,
        "SpawnLocation" if is_on("Enabled") && is_on("AllowTeamChangeOnTouch") => Response::ChangeTeam,
        _ if **scope.tree().node(part).name() == *b"Handle" && scope.parent_of(part).is_some_and(is_dropped_tool) => {
            Response::PickUp
        }
        _ => return None,
    };
    humanoid_in(scope, scope.parent_of(limb)).map(|_| response)
}

fn respond(scope: &Scope, part: Instance, limb: Instance) -> Result<()> {
    let Some(response) = response_of(scope, part, limb) else { return Ok(()) };
    scope.note_requested(part, "Touched");
    match response {
        Response::Seat => Err(scope.gap(scope.member_name(part, "Occupant"))),
        Response::PickUp => {
            let pair = scope.parent_of(part).zip(scope.parent_of(limb));
            pair.map_or(Ok(()), |(tool, character)| pick_up_tool(scope, tool, character))
        }
        Response::ChangeTeam => {
            let Some(player) = scope.parent_of(limb).and_then(|it| scope.player_of(it)) else { return Ok(()) };
            let copy = |name: &&str| scope.write_named(player, name, scope.read_named(part, name)?);
            ["TeamColor", "Neutral"].iter().try_for_each(copy)
        }
    }
}

fn announce(scope: &Scope, part: Instance, other: Instance, is_beginning: bool) {
    let model = scope.parent_of(part).filter(|&model| is_beginning && !scope.is_inside(other, model));
    let humanoid = humanoid_in(scope, model);
    if is_beginning && humanoid.into_iter().chain([part]).any(|listener| hears_touches(scope, listener)) {
        scope.note_requested(other, "Touched");
    }
    // Without its transmitter a part reports nothing. A client's comes and goes with the server's.
    if scope.is_client() || transmitter_of(scope, part).is_some() {
        scope.fire_requested(part, if is_beginning { "Touched" } else { "TouchEnded" }, &[other.into()]);
    }
    if let Some(humanoid) = humanoid {
        scope.fire_requested(humanoid, "Touched", &[other.into(), part.into()]);
    }
}
