//! Stops Luau code that runs past a real-time deadline, or after the run is cancelled.
//!
//! An interrupt callback slows every call and loop, so none is set until the deadline passes. A
//! second thread then sets one that raises at every safe point, which no `pcall` can outlast.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use mlua_sys as ffi;

use super::machine::Vm;
use super::thread::traceback;
use crate::cancellation::Cancellation;

const POLL: Duration = Duration::from_millis(20);

thread_local! {
    /// Where the code was when it was first interrupted. The callback has no other way to say.
    static STOPPED_AT: RefCell<Option<String>> = const { RefCell::new(None) };
    static STOPPED_CONTEXT: Cell<Option<u64>> = const { Cell::new(None) };
}

struct Callbacks(*mut ffi::lua_Callbacks);

// SAFETY: only `interrupt` is written through the pointer, which Luau documents as safe from any
// thread, and the VM that it points into is never freed.
unsafe impl Send for Callbacks {}

struct Timer {
    deadline: Option<Instant>,
    callbacks: Callbacks,
}

struct Shared {
    timer: Mutex<Timer>,
    expired: AtomicBool,
    cancellation: Cancellation,
}

impl Shared {
    fn timer(&self) -> std::sync::MutexGuard<'_, Timer> {
        self.timer.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn expire_if_due(&self, timer: &Timer) {
        if timer.deadline.is_some_and(|deadline| self.cancellation.is_requested() || deadline <= Instant::now()) {
            self.set_expired(timer, true);
        }
    }

    fn set_expired(&self, timer: &Timer, expired: bool) {
        self.expired.store(expired, Ordering::Relaxed);
        let callback = expired.then_some(interrupt as ffi::lua_InterruptFunction);
        // SAFETY: see `Callbacks`. The lock on `timer` orders the writes.
        unsafe { (&raw mut (*timer.callbacks.0).interrupt).write_volatile(callback) }
    }
}

#[derive(Clone)]
pub struct Watchdog(Arc<Shared>);

impl Watchdog {
    pub fn new(vm: &Vm, cancellation: Cancellation) -> Self {
        // SAFETY: the main state is live.
        let callbacks = Callbacks(unsafe { ffi::lua_callbacks(vm.machine.main) });
        let timer = Mutex::new(Timer { deadline: None, callbacks });
        let shared = Arc::new(Shared { timer, expired: AtomicBool::new(false), cancellation });
        let watched = Arc::downgrade(&shared);
        std::thread::spawn(move || watch(&watched));
        Self(shared)
    }

    /// Runs `body` with `limit` to spare. If that ran out, also gives the trace of the code that
    /// was stopped, which is empty if none was running. A nested call keeps the outer deadline.
    pub fn limit<T>(&self, limit: Duration, body: impl FnOnce() -> T) -> (T, Option<String>) {
        let nested = {
            let mut timer = self.0.timer();
            let nested = timer.deadline.is_some();
            timer.deadline = timer.deadline.or_else(|| Instant::now().checked_add(limit));
            self.0.expire_if_due(&timer);
            nested
        };
        let value = body();
        if nested {
            return (value, self.has_expired().then(String::new));
        }
        let mut timer = self.0.timer();
        timer.deadline = None;
        let stopped_at = self.has_expired().then(|| {
            self.0.set_expired(&timer, false);
            STOPPED_CONTEXT.take();
            STOPPED_AT.take().unwrap_or_default()
        });
        (value, stopped_at)
    }

    /// Inside a [`Self::limit`] that has run out: the context and trace of the thread that was running.
    pub fn stopped_thread(&self) -> Option<(u64, String)> {
        STOPPED_CONTEXT.get().zip(STOPPED_AT.with_borrow(Clone::clone))
    }

    #[inline]
    pub fn has_expired(&self) -> bool {
        self.0.expired.load(Ordering::Relaxed)
    }
}

fn watch(shared: &Weak<Shared>) {
    while let Some(shared) = shared.upgrade() {
        shared.expire_if_due(&shared.timer());
        std::thread::sleep(POLL);
    }
}

unsafe extern "C-unwind" fn interrupt(state: *mut ffi::lua_State, collector_state: c_int) {
    if collector_state >= 0 {
        return;
    }
    // SAFETY: outside the collector, Luau calls this on a running thread, where it may raise.
    unsafe {
        STOPPED_AT.with_borrow_mut(|trace| _ = trace.get_or_insert_with(|| traceback(state)));
        STOPPED_CONTEXT.set(STOPPED_CONTEXT.get().or(Some(ffi::lua_getthreaddata(state) as u64)));
        ffi::lua_pushstring_(state, c"Script timeout: exhausted allowed execution time".as_ptr());
        ffi::lua_error(state)
    }
}
