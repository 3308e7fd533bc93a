//! Starting and resuming threads as Roblox's scheduler does: an error ends only its own thread,
//! and goes to the log.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::journal::{Happening, MessageType};
use super::services::log_service;
use super::waits::Wait;
use super::world::Scope;
use crate::vm::{Lua, Result, Resumed, Ret, Status, Thread, ToLua, fail};

/// How a guarded call ended. The values are arguments of the scope that comes with this.
pub enum Ending {
    Returned { first: i32 },
    Raised { error: i32, traceback: String },
}

type OnEnd = Box<dyn FnOnce(&Scope, Ending)>;

#[derive(Default)]
pub(super) struct Threads {
    count: u32,
    /// By token and by thread, so that no other thread can end a call in its name.
    guarded: FxHashMap<(u32, usize), OnEnd>,
    /// The threads that wait for something other than time, by identity.
    pub(super) waits: FxHashMap<usize, Wait>,
}

impl Threads {
    pub(super) fn next_number(&mut self) -> u32 {
        self.count += 1;
        self.count
    }
}

pub(super) fn finish_guarded(lua: &Lua) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    let key = (lua.arg(1)?, lua.thread_identity());
    let on_end = scope.world.scheduler.threads.borrow_mut().guarded.remove(&key);
    let ending = lua.opt(2)?.map_or(Ending::Returned { first: 3 }, |traceback| Ending::Raised { error: 3, traceback });
    if let Some(on_end) = on_end {
        on_end(&scope, ending);
    }
    lua.ret(())
}

impl Scope<'_> {
    /// Pops `args` values and resumes a thread with them. One that has been cancelled is left alone.
    pub fn wake(&self, thread: &Thread, args: i32) {
        self.wake_with(thread, args, || self.lua.resume(thread, args));
    }

    /// Raises an error in a thread, at the point where it yielded.
    pub fn wake_with_error(&self, thread: &Thread, error: impl ToLua) {
        self.push(error);
        self.wake_with(thread, 1, || self.resume_with_error(thread));
    }

    fn wake_with(&self, thread: &Thread, args: i32, resume: impl FnOnce() -> Resumed) {
        self.unpark(thread);
        if !self.can_wake(thread) {
            return self.pop(args);
        }
        if let Resumed::Failed { traceback } = resume() {
            let message = self.describe(self.top());
            self.pop(1);
            self.report_error(Context::of(thread), message, traceback);
        }
    }

    pub fn can_wake(&self, thread: &Thread) -> bool {
        self.status(thread) == Status::Suspended && !self.has_stopped(Context::of(thread))
    }

    pub fn report_error(&self, context: Context, message: String, traceback: String) {
        // Past the deadline every thread is being stopped, which is no fault of its own.
        if !self.world.watchdog().has_expired() {
            self.record_for(context, Happening::Error { message: message.clone(), traceback: traceback.clone() });
            log_service::announce_error(&self.in_realm(context.realm), &message, &traceback);
        }
    }

    /// A warning of the engine's own, in this realm's log.
    pub(super) fn warn(&self, message: String) {
        self.warn_for(Context { realm: self.realm.id, ..Context::current(self) }, message);
    }

    /// As [`Self::warn`], about a thread that is not the running one.
    pub(super) fn warn_for(&self, context: Context, message: String) {
        log_service::announce(&self.in_realm(context.realm), MessageType::Warning, message.as_str().into(), None);
        self.record_for(context, Happening::Printed { kind: MessageType::Warning, text: message.into_bytes() });
    }

    /// Calls a function in a new thread. `push_call` pushes it and its arguments, and returns how
    /// many arguments there are. `on_end` runs when the call ends, unless the thread is cancelled.
    pub fn call_guarded(
        &self,
        context: Context,
        push_call: impl FnOnce() -> i32,
        on_end: impl FnOnce(&Scope, Ending) + 'static,
    ) -> Thread {
        let (thread, args) = self.prepare_guarded(context, push_call, on_end);
        self.wake(&thread, args);
        thread
    }

    /// As [`Self::call_guarded`], but leaves the thread to be resumed with that many values.
    pub(super) fn prepare_guarded(
        &self,
        context: Context,
        push_call: impl FnOnce() -> i32,
        on_end: impl FnOnce(&Scope, Ending) + 'static,
    ) -> (Thread, i32) {
        let token = self.world.scheduler.threads.borrow_mut().next_number();
        self.push(&self.world.shared.guard);
        let thread = self.new_thread();
        self.world.scheduler.threads.borrow_mut().guarded.insert((token, thread.identity()), Box::new(on_end));
        context.apply(&thread);
        self.push(token);
        (thread, push_call() + 2)
    }

    /// The running thread, for a native function that is about to yield.
    pub fn yielding_thread(&self) -> Result<Thread> {
        if self.can_yield() {
            Ok(self.current_thread())
        } else {
            fail("attempt to yield across metamethod/C-call boundary")
        }
    }

    fn unpark(&self, thread: &Thread) {
        self.world.scheduler.threads.borrow_mut().waits.remove(&thread.identity());
    }

    /// Ends a thread, unless it is running.
    pub fn cancel(&self, thread: &Thread) -> bool {
        let can_cancel = self.status(thread) != Status::Active;
        if can_cancel {
            self.unpark(thread);
            self.close(thread);
        }
        can_cancel
    }
}
