//! `Debris`.

use std::collections::BTreeMap;

use crate::engine::core::context::Context;
use crate::engine::core::scheduler::Queue;
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret, fail};

const MAX_ITEMS: usize = 1000;
const DEFAULT_LIFETIME: f64 = 10.0;

#[derive(Default)]
struct Items {
    added: u64,
    by_age: BTreeMap<u64, Instance>,
}

pub fn bind(api: &mut Api) {
    api.class("Debris")
        .method("AddItem", add_item)
        .stored("MaxItems", MAX_ITEMS as f64)
        .setter("MaxItems", |_, _, _| fail("Debris.MaxItems is restricted, and cannot be set"));
}

fn add_item(scope: &Scope, _: Instance) -> Result<Ret> {
    let lifetime = scope.opt(3)?.unwrap_or(DEFAULT_LIFETIME);
    let Some(item) = scope.opt(2)? else { return scope.ret(()) };
    let (items, realm) = (scope.realm.states.get::<Items>(), Context::current(scope).realm);
    let (age, evicted) = {
        let Items { added, by_age } = &mut *items.borrow_mut();
        *added += 1;
        by_age.insert(*added, scope.present(item)?);
        (*added, if by_age.len() > MAX_ITEMS { by_age.pop_first() } else { None })
    };
    scope.after(Queue::Task, lifetime, move |scope, _| {
        let item = items.borrow_mut().by_age.remove(&age);
        // Destroying a service fails, and Roblox's `Debris` ignores that too.
        if let Some(item) = item {
            _ = scope.in_realm(realm).destroy(item);
        }
    });
    if let Some((_, oldest)) = evicted {
        _ = scope.destroy(oldest);
    }
    scope.ret(())
}
