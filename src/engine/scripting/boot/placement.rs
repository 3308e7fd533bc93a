//! Where each kind of script runs, as Roblox's `scripting/locations` page says.

use crate::engine::core::world::{Phase, Scope};
use crate::engine::dom::keys;
use crate::engine::dom::reflection::EnumItem;
use crate::engine::dom::tree::Instance;

/// Whether Roblox would run a `Script` or `LocalScript` in this realm, where it is now.
pub fn should_run(scope: &Scope, script: Instance) -> bool {
    let ancestors: Vec<_> = scope.tree().ancestry(scope.parent_of(script)).collect();
    let [inner @ .., service, Instance::GAME] = &*ancestors else { return false };
    let service = scope.class_of(*service).name;
    let is_early = scope.realm.phase.get() == Phase::Loading && service != "ReplicatedFirst";
    if is_early || scope.get(script, keys::DISABLED).unwrap_or(false) {
        return false;
    }
    // The player, and the class of its container that the script is in.
    let container = match inner {
        [.., container, player] if service == "Players" => Some((*player, scope.class_of(*container).name)),
        _ => None,
    };
    if scope.class_of(script).name == "LocalScript" {
        return scope.local_player().is_some_and(|player| {
            service == "ReplicatedFirst"
                || container
                    .is_some_and(|it| it.0 == player && matches!(it.1, "Backpack" | "PlayerGui" | "PlayerScripts"))
                || scope.tree().target(player, keys::CHARACTER).is_some_and(|character| inner.contains(&character))
        });
    }
    match scope.get(script, keys::RUN_CONTEXT).map_or("Legacy", EnumItem::name) {
        "Client" => scope.is_client(),
        _ if scope.is_client() => false,
        "Server" => service != "ServerStorage",
        "Legacy" => {
            matches!(service, "Workspace" | "ServerScriptService")
                || matches!(container, Some((_, "Backpack" | "PlayerGui")))
        }
        _ => false,
    }
}
