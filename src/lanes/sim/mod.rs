//! The simulator as a lane: each job runs in a fresh world of this worker's engine.

mod call;
mod e2e;
mod host;
mod job;
mod leftovers;
mod modules;
pub mod play;
mod steering;
mod verdicts;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use super::embedded::Embedded;
use crate::cancellation::Cancellation;
use crate::config::{Settings, SignalBehavior};
use crate::engine::{self, Engine, Scope};
use crate::event::FileResult;
use crate::plan::{Job, Member, Plan};
use crate::vm::{self, Ref};
use host::Recording;

const MEMORY_LIMIT: usize = 2 << 30;
const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// What the workers of one run share.
pub struct Stage<'a> {
    settings: &'a Settings,
    plan: &'a Plan,
    epoch: f64,
    pub cancellation: Cancellation,
}

impl<'a> Stage<'a> {
    pub fn new(settings: &'a Settings, plan: &'a Plan, cancellation: &Cancellation) -> Self {
        // Today's date keeps date checks honest, and a fixed time of day keeps runs repeatable.
        let noon_today = jiff::Timestamp::now().as_second() / SECONDS_PER_DAY * SECONDS_PER_DAY + SECONDS_PER_DAY / 2;
        Self {
            settings,
            plan,
            epoch: settings.start_time.unwrap_or(noon_today) as f64,
            cancellation: cancellation.clone(),
        }
    }

    /// Each `name` draws its own numbers, whichever other worlds run.
    fn options(&self, name: &str) -> engine::Options {
        engine::Options {
            template: self.plan.template.clone(),
            seed: BuildHasherDefault::<DefaultHasher>::new().hash_one((self.settings.seed, name)),
            epoch: self.epoch,
            defers_signals: self.settings.signal_behavior.map(|behavior| behavior == SignalBehavior::Deferred),
            is_studio: self.settings.is_studio,
        }
    }
}

#[derive(Default)]
pub struct Outcome {
    /// Each with its position in the plan's specs.
    pub files: Vec<(usize, FileResult)>,
    pub has_focus: bool,
}

pub struct Simulator {
    engine: Engine,
    host: Option<Ref>,
}

impl Simulator {
    /// An error, here or from [`Self::run`], is a bug in perilune.
    pub fn new(cancellation: &Cancellation) -> Result<Self, String> {
        Ok(Self { engine: Engine::new(MEMORY_LIMIT, Rc::new(Embedded::default()), cancellation.clone())?, host: None })
    }

    pub fn run(&mut self, stage: &Stage, job: &Job, is_focused_elsewhere: bool) -> Result<Outcome, String> {
        let first = &stage.plan.specs[job.members[0].spec];
        let options = stage.options(&first.name);
        let (mut outcome, strays) = self.engine.with_world(options, |scope| {
            let host = self.host.get_or_insert_with(|| host::create(scope));
            run_in_world(scope, host, stage, job, is_focused_elsewhere)
        })?;
        for job in Job::group(strays) {
            let Outcome { files, has_focus } = self.run(stage, &job, is_focused_elsewhere)?;
            outcome.files.extend(files);
            outcome.has_focus |= has_focus;
        }
        Ok(outcome)
    }
}

/// Also gives the members that turned out to need a world of their own.
fn run_in_world(
    scope: &Scope,
    host: &Ref,
    stage: &Stage,
    job: &Job,
    is_focused_elsewhere: bool,
) -> vm::Result<(Outcome, Vec<Member>)> {
    let recording = scope.world.states.get::<Recording>();
    recording.replace(Recording::new(stage.settings, job.members.len()));

    let boot_failure = e2e::start(scope, stage.settings, stage.plan.specs[job.members[0].spec].kind)?;
    scope.push_library("@perilune/main")?;
    scope.push(host);
    job::push(scope, stage, job, is_focused_elsewhere);
    scope.call(2, 1);
    let returned = scope.top();
    let has_focus = scope.field(returned, "hasFocus").unwrap_or(false);
    let [strays, jest_strays] =
        ["strays", "jestStrays"].map(|name| scope.items::<usize>(scope.push_field(returned, name)).unwrap_or_default());
    leftovers::run(scope, stage.settings);

    recording.borrow_mut().steps.iter_mut().zip(boot_failure).for_each(|(first, failure)| first.failures.push(failure));
    let files = verdicts::judge(scope, stage, job, recording.take());
    let (mut outcome, mut strayed) = (Outcome { files: Vec::new(), has_focus }, Vec::new());
    for ((member, file), position) in job.members.iter().zip(files).zip(1..) {
        if jest_strays.contains(&position) {
            strayed.push(member.under_jest());
        } else if strays.contains(&position) {
            strayed.push(member.clone());
        } else {
            outcome.files.push((member.spec, file));
        }
    }
    Ok((outcome, strayed))
}
