//! Two parts that begin or cease to touch. Neither moves.

use super::{check, finish, is_outside_workspace};
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::{Result, Ret};

pub fn bind(api: &mut Api) {
    api.class("BasePart").events_on_request(&["Touched", "TouchEnded"]);
    api.class("Humanoid").events_on_request(&["Touched"]);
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
    origin.here_and_across(move |scope| {
        if parts.iter().all(|&part| scope.present(part).is_ok()) {
            announce(scope, parts[0], parts[1], is_beginning);
            announce(scope, parts[1], parts[0], is_beginning);
        }
    });
    finish(scope)
}

fn announce(scope: &Scope, part: Instance, other: Instance, is_beginning: bool) {
    scope.fire_requested(part, if is_beginning { "Touched" } else { "TouchEnded" }, &[other.into()]);
    let model = scope.parent_of(part).filter(|&model| is_beginning && !scope.is_inside(other, model));
    if let Some(humanoid) = model.and_then(|model| scope.tree().child_of_class(model, "Humanoid")) {
        scope.fire_requested(humanoid, "Touched", &[other.into(), part.into()]);
    }
}
