//! A server's object for one data store: its keys, its read cache, and how its requests are sent.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::backend::{Address, Backend, Found, StoreId};
use super::budget::{Budget, Charge};
use crate::engine::cloud::call::{Call, Service};
use crate::engine::core::clock::{Ticks, to_ticks};
use crate::engine::core::world::Scope;
use crate::vm::{Result, Ret, fail};

pub const MAX_NAME_LENGTH: usize = 50;
const CACHE_SECONDS: f64 = 4.0;

pub struct Store {
    pub id: StoreId,
    /// Absent with `AllScopes`, where each key names its own.
    pub scope: Option<String>,
    cache: RefCell<FxHashMap<String, (Ticks, Found)>>,
}

impl Store {
    pub fn new(id: StoreId, scope: Option<String>) -> Self {
        Self { id, scope, cache: RefCell::default() }
    }

    pub fn address(&self, key: &str) -> Result<Address> {
        let Some((scope, key)) = self.scope.as_deref().map(|scope| (scope, key)).or_else(|| key.split_once('/')) else {
            return fail("With AllScopes, a key must have the format scope/keyname.");
        };
        match key.len() {
            0 => fail("101: Key name can't be empty."),
            1..=MAX_NAME_LENGTH => Ok(Address::new(self.id.clone(), &super::checked(scope, "scope")?, key)),
            _ => fail(format!("102: Key name exceeds the {MAX_NAME_LENGTH} character limit.")),
        }
    }

    pub fn cached(&self, scope: &Scope, address: &Address) -> Option<Found> {
        self.cache.borrow().get(&address.path).filter(|it| scope.world.clock.now() < it.0).map(|it| it.1.clone())
    }

    pub fn remember(&self, scope: &Scope, address: &Address, found: Found) {
        self.cache
            .borrow_mut()
            .insert(address.path.clone(), (scope.world.clock.now() + to_ticks(CACHE_SECONDS), found));
    }
}

#[derive(Clone, Copy)]
pub enum Action {
    Read,
    Write,
    List,
    Remove,
    RemoveVersion,
}

/// One round trip to the data stores.
pub struct Request {
    call: Call,
    charge: Charge,
}

impl Request {
    pub fn new(
        scope: &Scope,
        method: &'static str,
        action: Action,
        store: &StoreId,
        key: Option<&str>,
    ) -> Result<Self> {
        Ok(Self::within(&Call::begin(scope, Service::DataStores, &store.name, key)?, method, action, store))
    }

    /// A further request of a call that has begun.
    pub fn within(call: &Call, method: &'static str, action: Action, store: &StoreId) -> Self {
        let budget = match (action, store.is_ordered) {
            (Action::Read, false) => Budget::StandardRead,
            (Action::Write, false) => Budget::StandardWrite,
            (Action::List, false) => Budget::StandardList,
            (Action::Remove, false) => Budget::StandardRemove,
            (Action::Read, true) => Budget::OrderedRead,
            (Action::Write, true) => Budget::OrderedWrite,
            (Action::List, true) => Budget::OrderedList,
            (Action::Remove, true) => Budget::OrderedRemove,
            (Action::RemoveVersion, _) => Budget::RemoveVersion,
        };
        Self { call: call.clone(), charge: Charge { method, budget, cost: 1 } }
    }

    pub fn costing(self, cost: usize) -> Self {
        Self { charge: Charge { cost, ..self.charge }, ..self }
    }

    pub fn send<T: 'static>(
        self,
        scope: &Scope,
        serve: impl FnOnce(&Scope, &mut Backend) -> Result<T> + 'static,
        receive: impl FnOnce(&Scope, &Call, T) -> Result<Ret> + 'static,
    ) -> Result<Ret> {
        let Self { call, charge } = self;
        let serve = move |scope: &Scope| {
            charge.admit(scope)?;
            serve(scope, &mut scope.world.states.get::<Backend>().borrow_mut())
        };
        if charge.cost == 0 {
            return call.exchange(scope, serve, receive);
        }
        charge.spend(scope, &call, |scope, call| call.exchange(scope, serve, receive))
    }
}
