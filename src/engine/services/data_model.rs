//! `game`, and the services that it makes on demand. It answers as an unpublished place does.

use rustc_hash::FxHashMap;

use crate::engine::reflection::{Api, Class};
use crate::engine::tree::{Instance, Lock, Node};
use crate::engine::world::Scope;
use crate::vm::{Result, Ret, fail};

/// A service is the same instance in every realm, whichever asks for it first.
#[derive(Default)]
struct ServiceIds(FxHashMap<&'static str, Instance>);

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

/// Nothing, for a class that is not a service.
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

impl Scope<'_> {
    pub(in crate::engine) fn find_service(&self, class: &str) -> Option<Instance> {
        self.tree().child_of_class(Instance::GAME, class)
    }

    /// Makes here each service that another realm has made, so that a handle to it works here too.
    pub(in crate::engine) fn make_known_services(&self) {
        let mut known: Vec<_> = self.world.states.get::<ServiceIds>().borrow().0.keys().copied().collect();
        known.sort_unstable();
        known.into_iter().for_each(|class| _ = self.service(Class::of(class)));
    }

    /// Makes this realm's copy of a service that another realm made on demand, if that is what the id is.
    #[cold]
    pub(in crate::engine) fn adopt_service(&self, id: Instance) -> Option<&'static Class> {
        let name = *self.world.states.get::<ServiceIds>().borrow().0.iter().find(|(_, it)| **it == id)?.0;
        Some(Class::of(name)).filter(|&class| self.service(class) == id)
    }

    pub(in crate::engine) fn service(&self, class: &'static Class) -> Instance {
        self.find_service(class.name).unwrap_or_else(|| {
            let ids = self.world.states.get::<ServiceIds>();
            let service = *ids.borrow_mut().0.entry(class.name).or_insert_with(|| self.world.new_instance_id());
            self.tree_mut().insert(service, Node::new(class, class.default_name()));
            self.tree_mut().node_mut(service).lock = Lock::Fixed;
            self.move_instance(service, Some(Instance::GAME));
            self.fire_event(Instance::GAME, "ServiceAdded", &[service.into()]);
            service
        })
    }
}
