//! Stops Luau code that runs past a real-time deadline or its memory, or after the run is cancelled.
//!
//! An interrupt callback slows every call and loop, so none is set until the deadline passes. A
//! second thread then sets one that raises at every safe point, which no `pcall` can outlast.
//! A native call has no safe point, so a thread that stays in one can only be given up.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use mlua_sys as ffi;

use super::allocator;
use super::machine::{Machine, Vm};
use super::thread::traceback;
use crate::cancellation::Cancellation;

const POLL: Duration = Duration::from_millis(20);
/// A world that has run out of memory gets its allowance divided by this, for its other tests.
const RESERVE_DIVISOR: usize = 16;
const MAX_RESERVES: usize = 4;
/// A thread is given up once it has ignored the interrupt for this many polls. A sleeping computer makes none.
const PATIENCE: u32 = 250;
/// Or once it is past its allowance of memory by this many times that allowance.
const MAX_DEBT_FACTOR: usize = 3;

thread_local! {
    /// Where the code was when it was first interrupted. The callback has no other way to say.
    static STOPPED_AT: RefCell<Option<String>> = const { RefCell::new(None) };
    static STOPPED_CONTEXT: Cell<Option<u64>> = const { Cell::new(None) };
    /// That of the [`Watchdog::limit`] that this thread is inside.
    static ARMED: Cell<*const Alarm> = const { Cell::new(std::ptr::null()) };
}

/// Which limit stopped the code.
#[derive(Clone, Copy, PartialEq)]
pub enum Overrun {
    Call,
    World,
    Memory,
}

/// Called from another thread, with the limit that was passed and the latest [`Watchdog::label`].
pub type GiveUp = Box<dyn FnOnce(Overrun, &str) + Send>;

/// What the allocator can reach without a lock.
#[derive(Default)]
struct Alarm {
    /// Where the VM keeps its callback.
    interrupt: AtomicPtr<*mut ()>,
    expired: AtomicBool,
    is_out_of_memory: AtomicBool,
    max_debt: AtomicUsize,
    is_frozen: AtomicBool,
}

impl Alarm {
    /// # Safety
    /// The VM must be open, as it is throughout a [`Watchdog::limit`].
    unsafe fn set_expired(&self, expired: bool) {
        self.expired.store(expired, Ordering::Relaxed);
        let callback = if expired { interrupt as ffi::lua_InterruptFunction as *mut () } else { std::ptr::null_mut() };
        // SAFETY: the field is a nullable pointer that nothing else writes. Luau documents setting
        // it as safe from any thread.
        unsafe { AtomicPtr::from_ptr(self.interrupt.load(Ordering::Relaxed)) }.store(callback, Ordering::Relaxed);
    }
}

#[derive(Default)]
struct Timer {
    /// Set only inside a [`Watchdog::limit`].
    deadline: Option<Instant>,
    world_deadline: Option<Instant>,
    was_cut_short_by_world: bool,
    memory_reserve: usize,
    reserves_given: usize,
    polls_ignored: u32,
    label: String,
    give_up: Option<GiveUp>,
}

struct Shared {
    timer: Mutex<Timer>,
    alarm: Alarm,
    cancellation: Cancellation,
}

impl Shared {
    fn timer(&self) -> std::sync::MutexGuard<'_, Timer> {
        self.timer.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn expire_if_due(&self, timer: &Timer, now: Instant) {
        if timer.deadline.is_some_and(|deadline| self.cancellation.is_requested() || deadline <= now) {
            // SAFETY: there is a deadline, and the `limit` that set it needs the timer's lock to end.
            unsafe { self.alarm.set_expired(true) };
        }
    }

    fn overrun(&self, timer: &Timer) -> Overrun {
        if self.alarm.is_out_of_memory.load(Ordering::Relaxed) {
            Overrun::Memory
        } else if timer.was_cut_short_by_world {
            Overrun::World
        } else {
            Overrun::Call
        }
    }

    fn poll(&self) {
        let mut timer = self.timer();
        self.expire_if_due(&timer, Instant::now());
        timer.polls_ignored += u32::from(self.alarm.expired.load(Ordering::Relaxed));
        let is_lost = timer.polls_ignored >= PATIENCE || self.alarm.is_frozen.load(Ordering::Relaxed);
        if let Some(give_up) = timer.give_up.take_if(|_| is_lost) {
            give_up(self.overrun(&timer), &timer.label);
        }
    }
}

/// The allocator calls this with how far the thread is past its allowance, so it must not allocate.
#[cold]
pub(super) fn run_out_of_memory(debt: usize) {
    // SAFETY: the pointer is set only inside a `limit`, which keeps the alarm and its VM.
    let Some(alarm) = (unsafe { ARMED.get().as_ref() }) else { return };
    alarm.is_out_of_memory.store(true, Ordering::Relaxed);
    // SAFETY: as above.
    unsafe { alarm.set_expired(true) };
    // An allocator may not unwind, and to refuse would end the process.
    while debt > alarm.max_debt.load(Ordering::Relaxed) {
        alarm.is_frozen.store(true, Ordering::Relaxed);
        std::thread::sleep(Duration::from_secs(3600));
    }
}

pub struct Watchdog {
    shared: Arc<Shared>,
    _keeps_vm_open: Rc<Machine>,
}

impl Drop for Watchdog {
    /// The thread may go on to other work.
    fn drop(&mut self) {
        allocator::set_room(usize::MAX);
    }
}

/// Ends a [`Watchdog::limit`], even one that is unwound.
struct Armed<'a>(&'a Shared);

impl Armed<'_> {
    /// Says whether the limit ran out.
    fn end(&self) -> bool {
        ARMED.set(std::ptr::null());
        let mut timer = self.0.timer();
        timer.deadline = None;
        let has_expired = self.0.alarm.expired.load(Ordering::Relaxed);
        // SAFETY: this is still inside the `limit`.
        unsafe { self.0.alarm.set_expired(false) };
        has_expired
    }
}

impl Drop for Armed<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

impl Watchdog {
    pub fn new(vm: &Vm, cancellation: Cancellation) -> Self {
        // SAFETY: the VM is open, and so has its callbacks.
        let interrupt = AtomicPtr::new(unsafe { &raw mut (*ffi::lua_callbacks(vm.machine.main)).interrupt }.cast());
        let alarm = Alarm { interrupt, max_debt: usize::MAX.into(), ..Alarm::default() };
        let shared = Arc::new(Shared { timer: Mutex::default(), alarm, cancellation });
        let watched = Arc::downgrade(&shared);
        std::thread::spawn(move || watch(&watched));
        Self { shared, _keeps_vm_open: vm.machine.clone() }
    }

    /// Sets what all of the next world's calls to [`Self::limit`] may take between them. With no
    /// `give_up`, a native call that passes a limit is waited for.
    pub fn allow(&self, bytes: usize, time: Duration, give_up: Option<GiveUp>) {
        let max_debt = if give_up.is_some() { bytes.saturating_mul(MAX_DEBT_FACTOR) } else { usize::MAX };
        self.shared.alarm.max_debt.store(max_debt, Ordering::Relaxed);
        let (world_deadline, memory_reserve) = (Instant::now().checked_add(time), bytes / RESERVE_DIVISOR);
        *self.shared.timer() = Timer { world_deadline, memory_reserve, give_up, ..Timer::default() };
        allocator::set_room(bytes);
    }

    /// Says what the code that runs from now on is.
    pub fn label(&self, label: &str) {
        label.clone_into(&mut self.shared.timer().label);
    }

    /// Runs `body` with `limit` to spare. If that or the world's allowance ran out, also gives the trace
    /// of the code that was stopped, which is empty if none was running. A nested call keeps the outer deadline.
    pub fn limit<T>(&self, limit: Duration, body: impl FnOnce() -> T) -> (T, Option<String>) {
        let nested = {
            let (mut timer, now) = (self.shared.timer(), Instant::now());
            let nested = timer.deadline.is_some();
            if !nested {
                self.arm(&mut timer, now.checked_add(limit));
            }
            self.shared.expire_if_due(&timer, now);
            nested
        };
        if nested {
            return (body(), self.has_expired().then(String::new));
        }
        let armed = Armed(&self.shared);
        let value = body();
        let stopped_at = armed.end().then(|| {
            STOPPED_CONTEXT.take();
            STOPPED_AT.take().unwrap_or_default()
        });
        (value, stopped_at)
    }

    fn arm(&self, timer: &mut Timer, own: Option<Instant>) {
        let alarm = &self.shared.alarm;
        timer.deadline = own.into_iter().chain(timer.world_deadline).min();
        (timer.was_cut_short_by_world, timer.polls_ignored) = (timer.deadline != own, 0);
        if alarm.is_out_of_memory.load(Ordering::Relaxed) {
            alarm.is_out_of_memory.store(false, Ordering::Relaxed);
            if allocator::room() < timer.memory_reserve && timer.reserves_given < MAX_RESERVES {
                timer.reserves_given += 1;
                allocator::set_room(timer.memory_reserve);
            }
        }
        ARMED.set(timer.deadline.map_or(std::ptr::null(), |_| alarm));
    }

    /// Why the latest [`Self::limit`] ran out, given that it did.
    pub fn overrun(&self) -> Overrun {
        self.shared.overrun(&self.shared.timer())
    }

    /// Inside a [`Self::limit`] that has run out: the context and trace of the thread that was running.
    pub fn stopped_thread(&self) -> Option<(u64, String)> {
        STOPPED_CONTEXT.get().zip(STOPPED_AT.with_borrow(Clone::clone))
    }

    #[inline]
    pub fn has_expired(&self) -> bool {
        self.shared.alarm.expired.load(Ordering::Relaxed)
    }
}

fn watch(shared: &Weak<Shared>) {
    while shared.upgrade().inspect(|shared| shared.poll()).is_some() {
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
