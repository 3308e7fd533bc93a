//! The threads that run jobs, each with a simulator of its own.
//!
//! Nothing waits for a worker itself, only for its results. So one that is stuck in a native call
//! can be left behind, and another takes its place.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::cancellation::Cancellation;
use crate::config::Settings;
use crate::deep_stack;
use crate::event::{Failure, FileResult, TestResult};
use crate::lanes::outcome::JobResult;
use crate::lanes::sim::{OnStuck, Simulator};
use crate::lanes::stage::{DetachedStage, Stage};
use crate::plan::{Form, Job, Plan};

const BATCH_TIME: Duration = Duration::from_millis(1);
const JOBS_IN_A_BATCH: usize = 16;
/// A project may have too few files to use more.
const MAX_STANDING_BY: usize = 4;

type Task = (Arc<Queue>, Sender<Finished>);

pub struct Finished {
    /// Its position in the plan.
    pub job: usize,
    pub outcome: JobResult,
    pub has_crashed: bool,
}

struct Queue {
    stage: DetachedStage,
    jobs: Vec<(usize, Job)>,
    next: AtomicUsize,
    is_focused_elsewhere: bool,
}

/// Calls `on_finished` on this thread, as each job ends.
pub fn run(stage: &Stage, jobs: &[(usize, &Job)], is_focused_elsewhere: bool, mut on_finished: impl FnMut(Finished)) {
    if jobs.is_empty() {
        return;
    }
    let count = stage.settings.worker_count().get().min(jobs.len());
    let jobs = jobs.iter().map(|&(position, job)| (position, job.clone())).collect();
    let queue = Arc::new(Queue { stage: stage.detached(), jobs, next: AtomicUsize::new(0), is_focused_elsewhere });
    let (sender, receiver) = mpsc::channel();
    std::iter::repeat_n(sender, count).for_each(|sender| start_worker(queue.clone(), sender));
    for finished in &receiver {
        on_finished(finished);
        receiver.try_iter().for_each(&mut on_finished);
        // Waking this thread costs about as much as a small job, so far from the end it takes results in batches.
        if queue.next.load(Ordering::Relaxed) + JOBS_IN_A_BATCH * count < queue.jobs.len() {
            thread::sleep(BATCH_TIME);
        }
    }
}

/// Has workers build their simulators while the caller plans. They serve the process's next run, which
/// must have this `cancellation`.
pub fn stand_by(settings: &Settings, cancellation: &Cancellation) {
    for _ in 1..settings.worker_count().get().min(MAX_STANDING_BY + 1) {
        let ((call, called), cancellation) = (mpsc::channel::<Task>(), cancellation.clone());
        standing_by().push(call);
        spawn(move || {
            let mut simulator = Simulator::new(&cancellation).ok();
            if let Ok((queue, sender)) = called.recv() {
                work(&queue, &mut simulator, sender);
            }
        });
    }
}

fn standing_by() -> MutexGuard<'static, Vec<Sender<Task>>> {
    static STANDING_BY: Mutex<Vec<Sender<Task>>> = Mutex::new(Vec::new());
    STANDING_BY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn start_worker(queue: Arc<Queue>, sender: Sender<Finished>) {
    let unsent = match standing_by().pop() {
        Some(call) => call.send((queue, sender)).err().map(|error| error.0),
        None => Some((queue, sender)),
    };
    // The simulator is freed after the sender, so that the run does not wait for that.
    if let Some((queue, sender)) = unsent {
        spawn(move || work(&queue, &mut None, sender));
    }
}

fn spawn(body: impl FnOnce() + Send + 'static) {
    deep_stack::spawn(body).expect("the system could not start a worker thread");
}

fn work(queue: &Arc<Queue>, simulator: &mut Option<Simulator>, mut sender: Sender<Finished>) {
    let stage = queue.stage.stage();
    loop {
        let turn = queue.next.fetch_add(1, Ordering::Relaxed);
        let Some((position, job)) = queue.jobs.get(turn) else { return };
        // Whoever takes the sender back reports the job, and goes on to the next.
        let lent = Arc::new(Mutex::new(Some(sender)));
        let take_back = move || lent.lock().unwrap_or_else(PoisonError::into_inner).take();
        let (rescuers_queue, take_over) = (queue.clone(), take_back.clone());
        let on_stuck: OnStuck = Arc::new(move |message| {
            if let Some(sender) = take_over() {
                replace_worker(&rescuers_queue, turn, sender, &message);
            }
        });
        let outcome = run_one(simulator, &stage, job, queue.is_focused_elsewhere, &on_stuck);
        // A job that was cut short has no verdicts to trust.
        let Some(returned) = take_back().filter(|_| !stage.cancellation.is_requested()) else { return };
        sender = returned;
        let has_crashed = outcome.is_err();
        let outcome = outcome.unwrap_or_else(|cause| {
            let version = env!("CARGO_PKG_VERSION");
            let hint = format!("this is a bug in perilune {version}; please report it, with this spec");
            failed(stage.plan, job, &format!("perilune crashed: {cause}"), &hint)
        });
        _ = sender.send(Finished { job: *position, outcome, has_crashed });
    }
}

fn replace_worker(queue: &Arc<Queue>, turn: usize, sender: Sender<Finished>, message: &str) {
    let (stage, (position, job)) = (queue.stage.stage(), &queue.jobs[turn]);
    if !stage.cancellation.is_requested() {
        let hint = "look for a call with a huge string, table or tree; this file's other results are lost";
        _ = sender.send(Finished {
            job: *position,
            outcome: failed(stage.plan, job, message, hint),
            has_crashed: false,
        });
        start_worker(queue.clone(), sender);
    }
}

/// A simulator that fails is not used again.
fn run_one(
    slot: &mut Option<Simulator>,
    stage: &Stage,
    job: &Job,
    is_focused_elsewhere: bool,
    on_stuck: &OnStuck,
) -> Result<JobResult, String> {
    let attempt = catch_unwind(AssertUnwindSafe(|| {
        if let Form::Custom { runner, .. } = job.members[0].form {
            return Ok(crate::lanes::external::runner::run(stage, &stage.settings.runners[runner], job));
        }
        let simulator = slot.take().map_or_else(|| Simulator::new(&stage.cancellation), Ok)?;
        let outcome = simulator.run(stage, job, is_focused_elsewhere, on_stuck)?;
        *slot = Some(simulator);
        Ok(outcome)
    }));
    attempt.unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(message.unwrap_or("a panic").to_owned())
    })
}

fn failed(plan: &Plan, job: &Job, message: &str, hint: &str) -> JobResult {
    let file = |position: usize| {
        let failure = Failure { message: message.into(), hints: vec![hint.into()], ..Failure::default() };
        let spec = &plan.specs[position];
        let result = TestResult::failed(spec.name.clone(), failure);
        (position, FileResult { path: spec.shown_path.clone(), tests: vec![result], ..FileResult::default() })
    };
    JobResult { files: job.members.iter().map(|member| file(member.spec)).collect(), ..JobResult::default() }
}
