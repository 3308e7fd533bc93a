//! `MemoryStoreService`, by Roblox's `cloud-services/memory-stores` guides.
//!
//! Each call of the `maps` or the `queue` is a `request`, which makes a round trip to the `backend` that all the
//! servers of a world share. Items expire when the next request arrives, and not on a timer, so a full store never
//! keeps the clock busy.

mod backend;
mod maps;
mod queue;
mod request;

use crate::engine::cloud::call::Service;
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Api;
use crate::vm::{Result, Ret};
use backend::{Shape, StructureId};

const DEFAULT_INVISIBILITY_SECONDS: f64 = 30.0;

pub fn bind(api: &mut Api) {
    api.class("MemoryStoreService")
        .method("GetHashMap", |scope, _| open(scope, "MemoryStoreHashMap", Shape::HashMap))
        .method("GetSortedMap", |scope, _| open(scope, "MemoryStoreSortedMap", Shape::SortedMap))
        .method("GetQueue", |scope, _| open(scope, "MemoryStoreQueue", Shape::Queue));
    maps::bind(api);
    queue::bind(api);
}

fn open(scope: &Scope, class: &str, shape: Shape) -> Result<Ret> {
    Service::MemoryStores.refuse_client(scope)?;
    let id = StructureId { shape, name: request::name_arg(scope, "name")?.into() };
    let structure = scope.attach(scope.create_with(class, &[])?, id);
    if shape == Shape::Queue {
        scope.attach(structure, queue::Invisibility(scope.opt(3)?.unwrap_or(DEFAULT_INVISIBILITY_SECONDS)));
    }
    scope.ret(structure)
}
