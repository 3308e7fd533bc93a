//! Running jobs in a real engine.
//!
//! 1. `bundle` turns the place back into instances, and adds `harness/`, `runtime/` and `lib/` to it.
//! 2. `request` describes a batch of jobs as JSON.
//! 3. A [`Lane`] carries both to Roblox, and brings the harness's reports back: `cloud` through Open Cloud, and
//!    `studio` through Roblox Studio.
//! 4. `report` turns those into results.
//!
//! A lane only carries things, so a spec is judged by the same code in both. A report that is missing, stale or
//! malformed gives no result, and never a pass.

mod bundle;
pub mod cloud;
mod report;
mod request;
pub mod studio;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::locate::LineStarts;
use super::sim::survey;
use super::stage::Stage;
use crate::cancellation::Cancellation;
use crate::config::{Problem, Settings};
use crate::engine::Script;
use crate::plan::{Job, Plan, SpecKind};
pub use bundle::Bundle;
pub use report::{Returned, Uncaught};

const PROTOCOL: u32 = 1;
pub const MARKER: &str = include_str!("../../../harness/marker.luau");

pub trait Lane {
    /// As `--backend` names it.
    fn name(&self) -> &'static str;
    /// Whatever about the lane could change a verdict. Without one, its passes are not remembered.
    fn identity(&self) -> Option<String>;
    /// Whether it has Scripts, a player and physics.
    fn can_play(&self) -> bool;
    /// What the report must say of every run there.
    fn caveat(&self) -> Option<&'static str> {
        None
    }
    /// Adds the harness's reports, which between them must cover every job. If it stops early, the reports so far
    /// count.
    fn run(&self, batch: &Batch, reports: &mut Vec<String>, cancellation: &Cancellation) -> Result<(), Stop>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The game's own Scripts do not run.
    Idle,
    Play,
}

/// Why a lane gave no results.
#[derive(Clone)]
pub enum Stop {
    Broke(Problem),
    /// Running would not have been safe, or not faithful.
    Refused(Problem),
    Cancelled,
}

impl Stop {
    pub fn broke(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Broke(Problem::new(message, hint))
    }

    fn bug(cause: impl std::fmt::Display) -> Self {
        Self::broke(format!("the project could not be packed for the engine: {cause}"), "please report this")
    }
}

/// `reason` is what `harness/marker.luau` said.
pub fn unmarked(reason: &str) -> Stop {
    Stop::Refused(Problem::refusal(
        format!("specs would reach this experience's live data, and {reason}"),
        "use an experience that is only for tests, and run `perilune mark-test-universe` once",
    ))
}

/// A job, without the tests that cannot leave the simulator.
#[derive(Clone)]
pub struct BatchJob {
    pub job: Job,
    pub left_out: Vec<String>,
    /// Whether to wait for errors after its last test, even from threads that the harness cannot see.
    pub lingers: bool,
}

pub struct Batch<'a> {
    pub settings: &'a Settings,
    plan: &'a Plan,
    pub mode: Mode,
    pub run_id: String,
    pub bundle: Bundle,
    entries: Vec<BatchJob>,
    is_focused_elsewhere: bool,
    /// By their names in tracebacks.
    scripts: FxHashMap<String, Arc<Script>>,
    line_starts: LineStarts,
}

impl Batch<'_> {
    /// The jobs for the client, or else those for the server.
    pub fn jobs(&self, is_client: bool) -> Vec<usize> {
        let kind = |number: usize| self.plan.specs[self.entries[number].job.members[0].spec].kind;
        (0..self.entries.len()).filter(|&number| (kind(number) == SpecKind::Client) == is_client).collect()
    }

    /// The file that a job is known by.
    pub fn path(&self, job: usize) -> &str {
        &self.plan.specs[self.entries[job].job.members[0].spec].shown_path
    }
}

/// What came of each entry.
pub fn run(
    lane: &dyn Lane,
    stage: &Stage,
    mode: Mode,
    entries: Vec<BatchJob>,
    is_focused_elsewhere: bool,
) -> Vec<Result<Returned, Stop>> {
    let (settings, plan) = (stage.settings, stage.plan);
    let modules = match survey(stage, request::modules_named(settings, plan)) {
        Ok(modules) => modules,
        Err(cause) => return entries.iter().map(|_| Err(Stop::bug(&cause))).collect(),
    };
    let bundle = Bundle::new(settings, plan, &modules, mode == Mode::Idle && lane.can_play());
    let scripts = modules.into_iter().map(|module| (module.chunk, module.script)).collect();
    let run_id = format!("{:032x}", rand::random::<u128>());
    let line_starts = LineStarts::default();
    let batch = Batch { settings, plan, mode, run_id, bundle, entries, is_focused_elsewhere, scripts, line_starts };
    let mut reports = Vec::new();
    let stop = lane.run(&batch, &mut reports, &stage.cancellation).err();
    let mut returned = batch.decode(&reports, stop);

    // A spec that turned out to need a world of its own runs again, in another batch.
    let regrouped = returned.iter_mut().enumerate().flat_map(|(number, returned)| {
        let entry = &batch.entries[number];
        let jobs = Job::group(returned.as_mut().map(|it| std::mem::take(&mut it.regrouped)).unwrap_or_default());
        jobs.into_iter().map(move |job| (number, BatchJob { job, ..entry.clone() }))
    });
    let (owners, regrouped): (Vec<_>, Vec<_>) = regrouped.unzip();
    if !regrouped.is_empty() {
        for (owner, again) in owners.into_iter().zip(run(lane, stage, mode, regrouped, is_focused_elsewhere)) {
            match (&mut returned[owner], again) {
                (Ok(earlier), Ok(again)) => earlier.absorb(again),
                (earlier, Err(stop)) => *earlier = Err(stop),
                (Err(_), Ok(_)) => {}
            }
        }
    }
    returned
}
