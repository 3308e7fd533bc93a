//! A yielding call to a cloud service, on its way there and back.
//!
//! Each step of a call ends as a native function does: with values, an error, or a yield if it has
//! arranged a further step.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rand::RngExt;

use super::faults;
use crate::engine::core::context::Context;
use crate::engine::core::scheduler::Queue;
use crate::engine::core::threads::Ending;
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Class;
use crate::event::Gap;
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

    /// The error of a call that fails through no fault of the game's.
    pub fn outage(self) -> &'static str {
        match self {
            Self::DataStores => "502: API Services rejected the request with error InternalServerError.",
            Self::MemoryStores => "InternalError: Internal Error.",
            Self::Messaging => "MessagingService: an internal error occurred",
        }
    }

    pub fn refuse_client(self, scope: &Scope) -> Result<()> {
        match self {
            _ if !scope.is_client() => Ok(()),
            Self::DataStores => fail("DataStore can't be accessed from client"),
            Self::MemoryStores => fail("InvalidClientAccess: MemoryStoreService must be called from server."),
            Self::Messaging => fail("MessagingService can only be used by a server"),
        }
    }

    pub fn has_call(self, method: &str) -> bool {
        let classes: &[&str] = match self {
            Self::DataStores => &["DataStoreService", "DataStore", "OrderedDataStore", "Pages"],
            Self::MemoryStores => &["MemoryStoreHashMap", "MemoryStoreSortedMap", "MemoryStoreQueue", "Pages"],
            Self::Messaging => &["MessagingService"],
        };
        method.ends_with("Async") && classes.iter().any(|class| Class::of(class).member(method.as_bytes()).is_some())
    }
}

/// Which service, method and data a call is for. A test's faults are matched against this.
pub struct Target {
    pub service: Service,
    pub method: String,
    /// The name of the store, map, queue or topic.
    pub name: String,
    pub key: Option<String>,
}

#[derive(Clone)]
pub struct Call {
    thread: Thread,
    context: Context,
    target: Rc<Target>,
}

pub fn draw(scope: &Scope, seconds: Range<f64>) -> f64 {
    scope.world.random.borrow_mut().random_range(seconds)
}

/// The transform function of an `UpdateAsync`.
pub fn function_arg(scope: &Scope, index: i32) -> Result<Rc<Ref>> {
    scope.expect(index, Kind::Function).map(|()| Rc::new(scope.hold(index)))
}

impl Call {
    pub fn begin(scope: &Scope, service: Service, name: &str, key: Option<&str>) -> Result<Self> {
        service.refuse_client(scope)?;
        let target = Target { service, method: scope.function_name(), name: name.into(), key: key.map(Into::into) };
        Ok(Self { thread: scope.yielding_thread()?, context: Context::current(scope), target: Rc::new(target) })
    }

    /// Runs the next step of a call that has yielded, and wakes the caller if that step was the last. It does nothing
    /// if the caller's server has stopped.
    pub fn resume(&self, scope: &Scope, step: impl Step) {
        if !self.has_lost_server(scope) {
            self.take_step(scope, step);
        }
    }

    fn has_lost_server(&self, scope: &Scope) -> bool {
        scope.has_stopped(Context { script: 0, ..self.context })
    }

    fn take_step(&self, scope: &Scope, step: impl Step) {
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
        // A thread that crashes its own server runs on until it yields, but sends nothing.
        if self.has_lost_server(scope) {
            return Ok(Ret::Yield);
        }
        let added = faults::added_seconds(scope, &self.target) / 2.0;
        let [there, back] = [(); 2].map(|()| added + draw(scope, self.target.service.latency()));
        let arrive = move |scope: &Scope, call: &Call| {
            let reply = faults::serve(scope, &call.target, serve);
            call.after(scope, back, move |scope, call| receive(scope, call, reply?))
        };
        // A request that has been sent arrives, whatever becomes of its server.
        let call = self.clone();
        scope.after(Queue::Task, there, move |scope, _| call.take_step(scope, arrive));
        Ok(Ret::Yield)
    }

    /// Calls a transform function, which may not yield. `read` is given the slot of its first
    /// result, and is not called if that is nil, which cancels the update.
    pub fn transform<T: 'static>(
        &self,
        scope: &Scope,
        push_call: impl FnOnce() -> i32,
        read: impl FnOnce(&Scope, i32) -> Result<T> + 'static,
    ) -> Result<Option<T>> {
        let service = self.target.service;
        // Roblox documents an error for a memory store whose function fails. For a data store it does not, so that is a
        // gap.
        let failed = move |scope: &Scope, reason: String| match service {
            Service::MemoryStores => {
                fail(format!("TransformCallbackFailed: Failed to invoke transformation callback function. {reason}"))
            }
            _ => {
                scope.warn(format!("Transform function error: {reason}"));
                Err(scope.gap(Gap::of("GlobalDataStore", "UpdateAsync").when("whose function fails or yields")))
            }
        };
        let outcome = Rc::new(RefCell::new(None));
        let slot = outcome.clone();
        let thread = scope.call_guarded(self.context, push_call, move |scope, ending| {
            slot.replace(Some(match ending {
                Ending::Returned { first } if scope.kind(first) == Kind::Nil => Ok(None),
                Ending::Returned { first } => read(scope, first).map(Some),
                Ending::Raised { error, .. } => failed(scope, scope.describe(error)),
            }));
        });
        outcome.take().unwrap_or_else(|| {
            scope.cancel(&thread);
            failed(scope, "Callbacks cannot yield".into())
        })
    }
}
