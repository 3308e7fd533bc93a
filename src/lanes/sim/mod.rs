//! The simulator as a lane: each job runs in a fresh world of this worker's engine.

mod call;
mod e2e;
mod host;
mod leftovers;
pub mod play;
mod steering;
mod verdicts;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;
use std::sync::Arc;

use super::embedded::Embedded;
use crate::cancellation::Cancellation;
use crate::config::{Settings, SignalBehavior};
use crate::engine::{self, Engine, Instance, ModuleId, Scope, Template};
use crate::event::FileResult;
use crate::plan::{Job, Member, Plan, Selection};
use crate::vm::{self, Ref};
use host::Recording;

const MEMORY_LIMIT: usize = 2 << 30;
const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// What the workers of one run share.
pub struct Stage<'a> {
    settings: &'a Settings,
    plan: &'a Plan,
    template: Arc<Template>,
    epoch: f64,
    pub cancellation: Cancellation,
}

impl<'a> Stage<'a> {
    pub fn new(settings: &'a Settings, plan: &'a Plan, cancellation: &Cancellation) -> Self {
        // Today's date keeps date checks honest, and a fixed time of day keeps runs repeatable.
        let noon_today = jiff::Timestamp::now().as_second() / SECONDS_PER_DAY * SECONDS_PER_DAY + SECONDS_PER_DAY / 2;
        let template = Arc::new(Template::new(plan.place.clone(), settings.root.clone()));
        Self {
            settings,
            plan,
            template,
            epoch: settings.start_time.unwrap_or(noon_today) as f64,
            cancellation: cancellation.clone(),
        }
    }

    /// Each `name` draws its own numbers, whichever other worlds run.
    fn options(&self, name: &str) -> engine::Options {
        engine::Options {
            template: self.template.clone(),
            seed: BuildHasherDefault::<DefaultHasher>::new().hash_one((self.settings.seed, name)),
            epoch: self.epoch,
            defers_signals: self.settings.signal_behavior.map(|behavior| behavior == SignalBehavior::Deferred),
            is_studio: self.settings.is_studio,
        }
    }

    fn module(&self, node: Option<u32>, file: Option<&std::path::Path>) -> Option<ModuleId> {
        let node = node.or_else(|| self.template.place.at_path(file?));
        node.map(|node| ModuleId::Instance(Instance(node))).or_else(|| Some(ModuleId::File(file?.into())))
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
    let specs = job.members.iter().map(|member| &stage.plan.specs[member.spec]);
    let recording = scope.world.states.get::<Recording>();
    recording.replace(Recording::new(
        stage.settings,
        specs.filter_map(|spec| stage.module(spec.node, spec.file.as_deref())).collect(),
        stage.settings.setup_files.iter().filter_map(|file| stage.module(None, Some(file))).collect(),
    ));

    let boot_failure = e2e::start(scope, stage.settings, stage.plan.specs[job.members[0].spec].kind)?;
    scope.push_library("@perilune/main")?;
    scope.push(host);
    push_job(scope, stage, job, is_focused_elsewhere);
    scope.call(2, 1);
    let returned = scope.top();
    let has_focus = scope.field(returned, "hasFocus").unwrap_or(false);
    let strays: Vec<usize> = scope.items(scope.push_field(returned, "strays")).unwrap_or_default();
    leftovers::run(scope, stage.settings);

    recording.borrow_mut().steps.iter_mut().zip(boot_failure).for_each(|(first, failure)| first.failures.push(failure));
    let files = verdicts::judge(scope, stage, job, recording.take());
    let (strayed, stayed): (Vec<_>, Vec<_>) =
        job.members.iter().zip(files).zip(1..).partition(|(_, position)| strays.contains(position));
    let files = stayed.into_iter().map(|((member, file), _)| (member.spec, file)).collect();
    Ok((Outcome { files, has_focus }, strayed.into_iter().map(|((member, _), _)| member.clone()).collect()))
}

/// The `Job` of `runtime/session.luau`.
fn push_job(scope: &Scope, stage: &Stage, job: &Job, is_focused_elsewhere: bool) {
    let table = scope.push_table(0, 4);
    scope.set_field(table, "isFocusedElsewhere", is_focused_elsewhere);
    scope.set_field(table, "forbidsFocus", stage.settings.ci);
    scope.set_field(
        table,
        "setupFiles",
        stage.settings.setup_files.iter().map(|file| stage.settings.show(file)).collect::<Vec<_>>(),
    );
    let specs = scope.push_table(job.members.len(), 0);
    for (member, position) in job.members.iter().zip(1..) {
        let spec = scope.push_table(0, 4);
        scope.set_field(spec, "name", &*stage.plan.specs[member.spec].name);
        scope.set_field(spec, "nesting", member.nesting.iter().map(String::as_str).collect::<Vec<_>>());
        scope.set_field(spec, "isWrapper", member.is_wrapper);
        match &member.selection {
            Selection::Everything => {}
            Selection::Nothing => scope.set_field(spec, "filters", Vec::<String>::new()),
            Selection::Named(filters) => scope.set_field(spec, "filters", filters.clone()),
        }
        scope.set_item(specs, position);
    }
    scope.store(table, "specs");
}
