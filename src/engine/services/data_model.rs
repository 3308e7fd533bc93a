//! `game`. It answers as an unpublished place does.

use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::{Api, Class};
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret, fail};

pub fn bind(api: &mut Api) {
    api.class("ServiceProvider")
        .events(&["ServiceAdded"])
        .method("GetService", get_service)
        .method("service", get_service)
        .method("FindService", |scope, _| {
            scope.ret(service_class(scope)?.and_then(|class| scope.find_service(class.name)))
        });
    api.class("DataModel")
        .getter("Workspace", &[], |scope, _| Ok(scope.find_service("Workspace")))
        .getter("RunService", &[], |scope, _| Ok(scope.find_service("RunService")))
        .stored("PlaceId", 0.0)
        .stored("GameId", 0.0)
        .stored("PlaceVersion", 0.0)
        .stored("CreatorId", 0.0)
        .stored("CreatorType", "User")
        .stored("PrivateServerId", "")
        .stored("PrivateServerOwnerId", 0.0);
}

/// The class that the first argument names. `None` if it is not a service.
fn service_class(scope: &Scope) -> Result<Option<&'static Class>> {
    let name: &[u8] = scope.arg(2)?;
    match Class::named(name) {
        Some(class) => Ok(class.is_service().then_some(class)),
        None => fail(format!("'{}' is not a valid Service name", String::from_utf8_lossy(name))),
    }
}

/// Only Roblox's own tools can touch these. Jest asks for them to learn whether it is in one.
const ROBLOX_ONLY: [&str; 3] = ["CoreScriptSyncService", "FileSystemService", "ProcessService"];

fn get_service(scope: &Scope, _: Instance) -> Result<Ret> {
    let Some(class) = service_class(scope)? else { return scope.ret(None::<Instance>) };
    if ROBLOX_ONLY.contains(&class.name) {
        return fail(format!("The current thread cannot access '{}' (lacking capability RobloxScript)", class.name));
    }
    scope.ret(scope.service(class))
}
