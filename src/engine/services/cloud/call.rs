//! A yielding call to a cloud service, on its way there and back.
//!
//! Each step of a call ends as a native function does: with values, an error, or a yield if it has
//! arranged a further step.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rand::RngExt;

use crate::engine::context::Context;
use crate::engine::scheduler::Queue;
use crate::engine::threads::Ending;
use crate::engine::world::Scope;
use crate::vm::{Kind, Ref, Result, Ret, Thread, fail};

pub trait Step: FnOnce(&Scope, &Call) -> Result<Ret> + 'static {}
impl<T: FnOnce(&Scope, &Call) -> Result<Ret> + 'static> Step for T {}

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    DataStores,
    MemoryStores,
    Messaging,
}

impl Service {
    /// How many seconds a request takes to arrive, and so does its reply.
    fn latency(self) -> Range<f64> {
        match self {
            Self::DataStores => 0.02..0.15,
            Self::MemoryStores => 0.005..0.04,
            Self::Messaging => 0.01..0.06,
        }
    }
}

#[derive(Clone)]
pub struct Call {
    thread: Thread,
    context: Context,
    service: Service,
}

pub fn draw(scope: &Scope, seconds: Range<f64>) -> f64 {
    scope.world.random.borrow_mut().random_range(seconds)
}

/// The transform function of an `UpdateAsync`.
pub fn function_arg(scope: &Scope, index: i32) -> Result<Rc<Ref>> {
    scope.expect(index, Kind::Function).map(|()| Rc::new(scope.hold(index)))
}

impl Call {
    pub fn begin(scope: &Scope, service: Service) -> Result<Self> {
        Ok(Self { thread: scope.yielding_thread()?, context: Context::current(scope), service })
    }

    /// Takes a step of a call that has yielded, and wakes the caller if that was the last.
    pub fn resume(&self, scope: &Scope, step: impl Step) {
        scope.on_behalf_of(self.context, |scope| match step(scope, self) {
            Ok(Ret::Values(count)) => scope.wake(&self.thread, count),
            Ok(Ret::Yield) => {}
            Err(error) => scope.wake_with_error(&self.thread, error.into_message(scope)),
        });
    }

    pub fn after(&self, scope: &Scope, seconds: f64, step: impl Step) -> Result<Ret> {
        let call = self.clone();
        scope.after(Queue::Task, seconds, move |scope, _| call.resume(scope, step));
        Ok(Ret::Yield)
    }

    /// One round trip: `serve` runs when the request arrives, and `receive` when its reply does.
    pub fn exchange<T: 'static>(
        &self,
        scope: &Scope,
        serve: impl FnOnce(&Scope) -> Result<T> + 'static,
        receive: impl FnOnce(&Scope, &Call, T) -> Result<Ret> + 'static,
    ) -> Result<Ret> {
        self.after(scope, draw(scope, self.service.latency()), move |scope, call| {
            let reply = serve(scope);
            call.after(scope, draw(scope, call.service.latency()), move |scope, call| receive(scope, call, reply?))
        })
    }

    /// Calls a transform function, which may not yield. `read` is given the slot of its first
    /// result, and is not called if that is nil, which cancels the update.
    pub fn transform<T: 'static>(
        &self,
        scope: &Scope,
        push_call: impl FnOnce() -> i32,
        read: impl FnOnce(&Scope, i32) -> Result<T> + 'static,
    ) -> Result<Option<T>> {
        let failed = match self.service {
            Service::MemoryStores => "TransformCallbackFailed: Failed to invoke transformation callback function.",
            _ => "Transform function error:",
        };
        let outcome = Rc::new(RefCell::new(None));
        let slot = outcome.clone();
        let thread = scope.call_guarded(self.context, push_call, move |scope, ending| {
            slot.replace(Some(match ending {
                Ending::Returned { first } if scope.kind(first) == Kind::Nil => Ok(None),
                Ending::Returned { first } => read(scope, first).map(Some),
                Ending::Raised { error, .. } => fail(format!("{failed} {}", scope.describe(error))),
            }));
        });
        outcome.take().unwrap_or_else(|| {
            scope.cancel(&thread);
            fail(format!("{failed} Callbacks cannot yield"))
        })
    }
}
