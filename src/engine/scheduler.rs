//! Frames, timers and deferred work, on virtual time.
//!
//! A frame has the steps of Roblox's `scripting/scheduler` page, in its order, and deferred work
//! runs after each. Frames in which nothing could happen are skipped.
//!
//! A standalone script has the same timers and deferred work, on real time and with no frames.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::clock::{FRAME, Ticks, to_seconds, to_ticks};
use super::outside::Pending;
use super::replication;
use super::services::run_service;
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
    /// The thread that it resumes, if that is all that it does.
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
pub(super) struct Cause {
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
    pub(super) waited_outside: Cell<Ticks>,
    pub(super) cause: RefCell<Option<Rc<Cause>>>,
    pub(super) threads: RefCell<Threads>,
}

impl Scope<'_> {
    fn next_cause(&self, connection: Option<u32>) -> Rc<Cause> {
        Rc::new(Cause { connection, outer: self.world.scheduler.cause.borrow().clone() })
    }

    fn run_caused(&self, cause: Rc<Cause>, job: impl FnOnce(&Scope)) {
        let outer = self.world.scheduler.cause.replace(Some(cause));
        job(self);
        self.world.scheduler.cause.replace(outer);
    }

    /// Runs a connection's handler, at once or at the next resumption point.
    pub(super) fn run_handler(&self, connection: u32, defer: bool, job: impl FnOnce(&Scope) + 'static) {
        let cause = self.next_cause(Some(connection));
        if defer {
            self.world.scheduler.deferred.borrow_mut().push_back((cause, Box::new(job)));
        } else {
            self.run_caused(cause, job);
        }
    }

    /// Queues a job for the next resumption point.
    pub(super) fn defer(&self, job: impl FnOnce(&Scope) + 'static) {
        self.world.scheduler.deferred.borrow_mut().push_back((self.next_cause(None), Box::new(job)));
    }

    /// The error for deferring from too deep in a chain of deferred work, if this call would be.
    pub(super) fn defer_overflow(&self) -> Option<String> {
        let is_too_deep = Cause::chain(&self.world.scheduler.cause.borrow()).count() >= MAX_DEFER_DEPTH;
        is_too_deep.then(|| format!("Maximum re-entrancy depth ({MAX_DEFER_DEPTH}) exceeded calling task.defer"))
    }

    /// Queues a job for the first frame in which `seconds` have passed. It is told how many have.
    pub(super) fn after(&self, queue: Queue, seconds: f64, job: impl FnOnce(&Scope, f64) + 'static) {
        self.set_timer(queue, seconds, None, job);
    }

    /// As [`Self::after`], for a job that only resumes `sleeper`.
    pub(super) fn wake_after(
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
    pub(super) fn after_here(&self, queue: Queue, seconds: f64, job: impl FnOnce(&Scope) + 'static) {
        let realm = self.realm.id;
        self.after(queue, seconds, move |scope, _| job(&scope.in_realm(realm)));
    }

    /// As [`Self::defer`], for a job that acts on this realm.
    pub(super) fn defer_here(&self, job: impl FnOnce(&Scope) + 'static) {
        let realm = self.realm.id;
        self.defer(move |scope| job(&scope.in_realm(realm)));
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

    pub(super) fn run_timers(&self, queue: Queue) {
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

    fn next_timer(&self) -> Option<Ticks> {
        let timers = self.world.scheduler.timers.iter();
        timers.filter_map(|timers| timers.borrow().first_key_value().map(|(key, _)| key.0)).min()
    }

    /// Waits for the next timer or the next I/O, and runs what is due. Gives false if there is neither.
    fn step_in_real_time(&self, deadline: Ticks) -> bool {
        self.drop_cancelled_timers();
        let next = self.next_timer();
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
            let next_timer = self.next_timer().into_iter().chain(replication::next_arrival(self)).min();
            let is_watched = run_service::has_frame_listeners(self);
            let next = is_watched.then(|| clock.now()).or(next_timer);
            if self.hold_clock(next.map(|next| next.min(deadline))) {
                continue;
            }
            let Some(next) = next else { return Stop::Stuck };
            if next > deadline || next == Ticks::MAX {
                return Stop::OutOfVirtualTime;
            }
            let last_frame = clock.now() / FRAME * FRAME;
            clock.advance_to_frame(next);
            run_service::step_frame(self, to_seconds(if is_watched { clock.now() - last_frame } else { FRAME }));
        }
        Stop::Done
    }
}
