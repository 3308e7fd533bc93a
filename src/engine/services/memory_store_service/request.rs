//! The arguments that memory store requests share, and how a request is sent.

use std::rc::Rc;

use super::backend::{Backend, StructureId};
use crate::engine::cloud::call::{Call, Service};
use crate::engine::cloud::saved::Saved;
use crate::engine::core::world::Scope;
use crate::engine::dom::tree::Instance;
use crate::vm::{Kind, Result, Ret, fail};

pub const MAX_KEY_LENGTH: usize = 128;
const MAX_VALUE_SIZE: usize = 32 * 1024;
const MAX_EXPIRATION: f64 = 3_888_000.0;

/// The first argument, which is a key or the name of a structure.
pub fn name_arg(scope: &Scope, what: &str) -> Result<String> {
    let name: &str = scope.arg(2)?;
    if !(1..=MAX_KEY_LENGTH).contains(&name.chars().count()) {
        return fail(format!("InvalidRequest: The {what} must have between 1 and {MAX_KEY_LENGTH} characters."));
    }
    Ok(name.into())
}

pub fn value_in(scope: &Scope, index: i32) -> Result<Saved> {
    match Saved::from_slot(scope, index).filter(|_| scope.kind(index) != Kind::Nil) {
        Some(saved) if saved.size <= MAX_VALUE_SIZE => Ok(saved),
        Some(_) => fail("ItemValueSizeTooLarge: Value size exceeds limit (32 KB)."),
        None => fail("InvalidRequest: Unable to convert value to json."),
    }
}

pub fn expiration_arg(scope: &Scope, index: i32) -> Result<f64> {
    let seconds: f64 = scope.arg(index)?;
    if !(0.0..=MAX_EXPIRATION).contains(&seconds) {
        return fail("InvalidExpirationTime: The field 'expiration' time must be between 0 and 3,888,000.");
    }
    Ok(seconds.trunc())
}

pub fn count_arg(scope: &Scope, index: i32, most: usize) -> Result<usize> {
    let count = scope.arg(index)?;
    if !(1..=most).contains(&count) {
        return fail(format!("InvalidRequest: The count must be between 1 and {most}."));
    }
    Ok(count)
}

/// A call on one map or queue.
#[derive(Clone)]
pub struct Request {
    pub call: Call,
    pub id: Rc<StructureId>,
}

impl Request {
    pub fn new(scope: &Scope, this: Instance, key: Option<&str>) -> Result<Self> {
        let id = scope.attached::<StructureId>(this)?;
        Ok(Self { call: Call::begin(scope, Service::MemoryStores, &id.name, key)?, id })
    }

    /// For a method whose first argument is a key.
    pub fn for_key(scope: &Scope, this: Instance) -> Result<Self> {
        Self::new(scope, this, Some(scope.arg(2)?))
    }

    /// One round trip, which costs one request unit unless `serve` charges more.
    pub fn send<T: 'static>(
        self,
        scope: &Scope,
        serve: impl FnOnce(&Scope, &mut Backend, &StructureId) -> Result<T> + 'static,
        receive: impl FnOnce(&Scope, Self, T) -> Result<Ret> + 'static,
    ) -> Result<Ret> {
        let (call, id) = (self.call.clone(), self.id.clone());
        let serve = move |scope: &Scope| {
            let backend = scope.world.states.get::<Backend>();
            let backend = &mut backend.borrow_mut();
            backend.expire(scope.world.clock.now());
            backend.charge(scope, 1)?;
            serve(scope, backend, &id)
        };
        call.exchange(scope, serve, |scope, _, reply| receive(scope, self, reply))
    }
}
