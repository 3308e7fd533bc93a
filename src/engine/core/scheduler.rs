//! Frames, timers and deferred work, on virtual time.
//!
//! The steps of a frame are listed in `engine/frame.rs`. Frames in which no step is needed are skipped.
//!
//! A standalone script has the same timers and deferred work, on real time and with no frames.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::clock::{FRAME, Ticks, to_seconds, to_ticks};
use super::context::Context;
use super::frames::{Needed, Step};
use super::outside::Pending;
use super::threads::Threads;
use super::world::Scope;
use crate::vm::{Status, Thread};

/// How long a chain of work that defers more work may grow before Roblox breaks it.
const MAX_DEFER_DEPTH: usize = 80;

type Job = Box<dyn FnOnce(&Scope)>;

/// A thread that a timer will resume.
#[derive(Clone)]
pub struct Sleeper {
    pub thread: Thread,
    /// The chunk and line of the call to `task.delay`, which the thread's own traceback does not show.
    pub delayed_at: Option<(String, i32)>,
}

impl From<Thread> for Sleeper {
    fn from(thread: Thread) -> Self {
        Self { thread, delayed_at: None }
    }
}

struct Timer {
    /// The thread that the timer resumes, if the job does nothing else.
    sleeper: Option<Sleeper>,
    job: Job,
}

#[derive(Clone, Copy)]
pub enum Queue {
    /// `wait`, `spawn` and `delay`.
    Legacy,
    /// `task.wait` and `task.delay`.
    Task,
}

pub const LEGACY_TIMERS: Step = Step {
    run: |scope, _| scope.run_timers(Queue::Legacy),
    needed: |scope| Needed::at(scope.next_timer(Queue::Legacy)),
};

pub const TASK_TIMERS: Step =
    Step { run: |scope, _| scope.run_timers(Queue::Task), needed: |scope| Needed::at(scope.next_timer(Queue::Task)) };

/// Why [`Scope::run_until`] stopped.
#[derive(PartialEq)]
pub enum Stop {
    Done,
    /// Nothing is left that could wake any thread.
    Stuck,
    OutOfVirtualTime,
    OutOfRealTime,
}

/// The handlers and deferred calls that led to the code now running, innermost first.
pub(in crate::engine) struct Cause {
    pub connection: Option<u32>,
    pub outer: Option<Rc<Cause>>,
}

impl Cause {
    pub fn chain(cause: &Option<Rc<Self>>) -> impl Iterator<Item = &Self> {
        std::iter::successors(cause.as_deref(), |cause| cause.outer.as_deref())
    }
}

#[derive(Default)]
pub struct Scheduler {
    deferred: RefCell<VecDeque<(Rc<Cause>, Job)>>,
    /// For each queue, by due time and then by age.
    timers: [RefCell<BTreeMap<(Ticks, u64), Timer>>; 2],
    timers_made: Cell<u64>,
    /// The real time that has been spent on open I/O since the clock last moved.
    pub(in crate::engine) waited_outside: Cell<Ticks>,
    pub(in crate::engine) cause: RefCell<Option<Rc<Cause>>>,
    pub(in crate::engine) threads: RefCell<Threads>,
}

impl Scope<'_> {
    fn next_cause(&self, connection: Option<u32>) -> Rc<Cause> {
        Rc::new(Cause { connection, outer: self.world.scheduler.cause.borrow().clone() })
    }

    fn run_caused(&self, cause: Rc<Cause>, job: impl FnOnce(&Scope)) {
        let outer = self.world.scheduler.cause.replace(Some(cause));
        // A Luau error may unwind through here.
        let _restored = scopeguard::guard(outer, |outer| _ = self.world.scheduler.cause.replace(outer));
        job(self);
    }

    /// Runs a connection's handler, at once or at the next resumption point.
    pub(in crate::engine) fn run_handler(&self, connection: u32, defer: bool, job: impl FnOnce(&Scope) + 'static) {
        let cause = self.next_cause(Some(connection));
        if defer {
            self.world.scheduler.deferred.borrow_mut().push_back((cause, Box::new(job)));
        } else {
            self.run_caused(cause, job);
        }
    }

    /// Queues a job for the next resumption point.
    pub(in crate::engine) fn defer(&self, job: impl FnOnce(&Scope) + 'static) {
        self.world.scheduler.deferred.borrow_mut().push_back((self.next_cause(None), Box::new(job)));
    }

    /// The error for deferring from too deep in a chain of deferred work, if this call would be.
    pub(in crate::engine) fn defer_overflow(&self) -> Option<String> {
        let is_too_deep = Cause::chain(&self.world.scheduler.cause.borrow()).count() >= MAX_DEFER_DEPTH;
        is_too_deep.then(|| format!("Maximum re-entrancy depth ({MAX_DEFER_DEPTH}) exceeded calling task.defer"))
    }

    /// Queues a job for the first frame in which `seconds` have passed. It is told how many have.
    pub(in crate::engine) fn after(&self, queue: Queue, seconds: f64, job: impl FnOnce(&Scope, f64) + 'static) {
        self.set_timer(queue, seconds, None, job);
    }

    /// As [`Self::after`], for a job that only resumes `sleeper`.
    pub(in crate::engine) fn wake_after(
        &self,
        queue: Queue,
        seconds: f64,
        sleeper: impl Into<Sleeper>,
        job: impl FnOnce(&Scope, f64) + 'static,
    ) {
        self.set_timer(queue, seconds, Some(sleeper.into()), job);
    }

    fn set_timer(&self, queue: Queue, seconds: f64, sleeper: Option<Sleeper>, job: impl FnOnce(&Scope, f64) + 'static) {
        let (scheduler, start) = (&self.world.scheduler, self.world.clock.now());
        let key =
            (start.saturating_add(to_ticks(seconds)), scheduler.timers_made.replace(scheduler.timers_made.get() + 1));
        let job = move |scope: &Scope| job(scope, to_seconds(scope.world.clock.now() - start));
        let timer = Timer { sleeper, job: Box::new(job) };
        scheduler.timers[queue as usize].borrow_mut().insert(key, timer);
    }

    /// As [`Self::after`], for a job that acts on this realm.
    pub(in crate::engine) fn after_here(&self, queue: Queue, seconds: f64, job: impl FnOnce(&Scope) + 'static) {
        let realm = self.realm.id;
        self.after(queue, seconds, move |scope, _| job(&scope.in_realm(realm)));
    }

    /// As [`Self::defer`], for a job that acts on this realm.
    pub(in crate::engine) fn defer_here(&self, job: impl FnOnce(&Scope) + 'static) {
        let realm = self.realm.id;
        self.defer(move |scope| job(&scope.in_realm(realm)));
    }

    /// Runs `job` as if a thread with that context did: in its realm, and counting towards its test.
    pub(in crate::engine) fn on_behalf_of(&self, context: Context, job: impl FnOnce(&Scope)) {
        let (thread, own) = (self.current_thread(), Context::current(self));
        context.apply(&thread);
        // A Luau error may unwind through here.
        let _restored = scopeguard::guard(thread, |thread| own.apply(&thread));
        job(&self.in_realm(context.realm));
    }

    /// As [`Self::after`], for a job that is done on behalf of the running thread.
    pub(in crate::engine) fn after_for_caller(&self, queue: Queue, seconds: f64, job: impl FnOnce(&Scope) + 'static) {
        let context = Context::current(self);
        self.after(queue, seconds, move |scope, _| scope.on_behalf_of(context, job));
    }

    /// A resumption point: runs deferred work, and any that it defers.
    pub fn run_deferred(&self) {
        let next = || self.world.scheduler.deferred.borrow_mut().pop_front();
        while !self.world.watchdog().has_expired()
            && let Some((cause, job)) = next()
        {
            self.run_caused(cause, job);
        }
    }

    pub(in crate::engine) fn run_timers(&self, queue: Queue) {
        // A timer set from here on waits for the next frame, however short it is.
        let limit = (self.world.clock.now(), self.world.scheduler.timers_made.get());
        let next = || {
            let mut timers = self.world.scheduler.timers[queue as usize].borrow_mut();
            timers.first_entry().filter(|timer| *timer.key() < limit).map(|timer| timer.remove())
        };
        while !self.world.watchdog().has_expired()
            && let Some(Timer { job, .. }) = next()
        {
            job(self);
        }
        self.run_deferred();
    }

    pub fn sleepers(&self) -> Vec<Sleeper> {
        let mut threads = Vec::new();
        for timers in &self.world.scheduler.timers {
            let timers = timers.borrow();
            let sleepers = timers.values().filter_map(|timer| timer.sleeper.as_ref());
            threads.extend(sleepers.filter(|sleeper| self.can_wake(&sleeper.thread)).cloned());
        }
        threads
    }

    pub fn pass_time(&self, seconds: f64) {
        let has_passed = Rc::new(Cell::new(false));
        let flag = has_passed.clone();
        self.after(Queue::Task, seconds, move |_, _| flag.set(true));
        self.run_until(f64::INFINITY, || has_passed.get());
    }

    /// A cancelled thread must not keep a script alive until it would have woken.
    fn drop_cancelled_timers(&self) {
        let mut timers = self.world.scheduler.timers[Queue::Task as usize].borrow_mut();
        while let Some(first) = timers.first_entry()
            && first.get().sleeper.as_ref().is_some_and(|sleeper| self.status(&sleeper.thread) == Status::Dead)
        {
            first.remove();
        }
    }

    fn next_timer(&self, queue: Queue) -> Option<Ticks> {
        self.world.scheduler.timers[queue as usize].borrow().first_key_value().map(|(key, _)| key.0)
    }

    /// Waits for the next timer or the next I/O, and runs what is due. Gives false if there is neither.
    fn step_in_real_time(&self, deadline: Ticks) -> bool {
        self.drop_cancelled_timers();
        let next = [Queue::Legacy, Queue::Task].into_iter().filter_map(|queue| self.next_timer(queue)).min();
        if next.is_none() && self.pending_outside() < Pending::Open {
            return false;
        }
        self.idle(next.unwrap_or(deadline).min(deadline).saturating_sub(self.world.clock.now()));
        [Queue::Legacy, Queue::Task].into_iter().for_each(|queue| self.run_timers(queue));
        true
    }

    /// Steps frames until `is_done`, for at most `seconds` on the world's clock.
    pub fn run_until(&self, seconds: f64, is_done: impl Fn() -> bool) -> Stop {
        let clock = &self.world.clock;
        let deadline = clock.now().saturating_add(to_ticks(seconds));
        if !is_done() {
            self.run_deferred();
        }
        while !is_done() {
            if self.world.watchdog().has_expired() {
                return Stop::OutOfRealTime;
            }
            if self.world.is_standalone() {
                match clock.now() >= deadline {
                    true => return Stop::OutOfVirtualTime,
                    false if self.step_in_real_time(deadline) => continue,
                    false => return Stop::Stuck,
                }
            }
            let needed = self.next_frame_needed();
            let next = match needed {
                Needed::Now => Some(clock.now()),
                Needed::At(time) => Some(time),
                Needed::Never => None,
            };
            if self.hold_clock(next.map(|next| next.min(deadline))) {
                continue;
            }
            let Some(next) = next else { return Stop::Stuck };
            if next > deadline || next == Ticks::MAX {
                return Stop::OutOfVirtualTime;
            }
            let last_frame = clock.now() / FRAME * FRAME;
            clock.advance_to_frame(next);
            self.run_frame(to_seconds(if needed == Needed::Now { clock.now() - last_frame } else { FRAME }));
        }
        Stop::Done
    }
}
