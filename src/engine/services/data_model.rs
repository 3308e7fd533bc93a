//! `game`, and the services that it makes on demand. It answers as an unpublished place does.

use crate::engine::reflection::{Api, Class, EnumItem};
use crate::engine::tree::{Instance, Lock};
use crate::engine::world::Scope;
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
        .method("IsLoaded", |scope, _| scope.ret(true))
        .getter("Workspace", &[], |scope, _| Ok(scope.find_service("Workspace")))
        .getter("RunService", &[], |scope, _| Ok(scope.find_service("RunService")))
        .stored("PlaceId", 0.0)
        .stored("GameId", 0.0)
        .stored("PlaceVersion", 0.0)
        .stored("CreatorId", 0.0)
        .stored("CreatorType", EnumItem::of("CreatorType", "User"))
        .stored("JobId", "")
        .stored("PrivateServerId", "")
        .stored("PrivateServerOwnerId", 0.0);
}

/// Nothing, for a class that is not a service.
fn service_class(scope: &Scope) -> Result<Option<&'static Class>> {
    let name: &[u8] = scope.arg(2)?;
    match Class::named(name) {
        Some(class) => Ok(class.is_service().then_some(class)),
        None => fail(format!("'{}' is not a valid Service name", String::from_utf8_lossy(name))),
    }
}

fn get_service(scope: &Scope, _: Instance) -> Result<Ret> {
    let Some(class) = service_class(scope)? else { return scope.ret(None::<Instance>) };
    scope.ret(scope.service(class))
}

impl Scope<'_> {
    pub(in crate::engine) fn find_service(&self, class: &str) -> Option<Instance> {
        let tree = self.tree();
        tree.node(Instance::GAME).children().find(|&child| tree.node(child).class.name == class)
    }

    pub(in crate::engine) fn service(&self, class: &'static Class) -> Instance {
        self.find_service(class.name).unwrap_or_else(|| {
            let service = self.create(class);
            self.tree_mut().node_mut(service).lock = Lock::Fixed;
            self.move_instance(service, Some(Instance::GAME));
            self.fire_event(Instance::GAME, "ServiceAdded", &[service.into()]);
            service
        })
    }
}
