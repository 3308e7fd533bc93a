//! `perilune test`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;
use std::time::Instant;

use clap::Args;

use super::coverage::CoverageFlags;
use super::engine::EngineFlags;
use super::exit::Exit;
use super::game::{GameFlags, seconds};
use super::interrupt::cancel_on_interrupt;
use super::outputs::{self, Outputs};
use super::reporting::ReportingFlags;
use super::review::{Review, ReviewFlags};
use super::selection::{Selected, SelectionFlags};
use super::watch;
use crate::cancellation::Cancellation;
use crate::config::workspace::Workspace;
use crate::config::{Problem, Seconds, Settings, find_root};
use crate::event::{Event, Outcome};
use crate::lanes::real::Lane;
use crate::plan::Plan;
use crate::report::Reporters;
use crate::{coverage, run};

pub const EXAMPLES: &str = "\
Examples:
  perilune test                    every spec
  perilune test unit               all but the e2e specs
  perilune test src/Shop           the specs in a folder
  perilune test \"adds coins\" -v    tests with that in their name, listed one by one
  perilune test --watch            after each save, the specs that it could affect
  perilune test --only-failed      the spec files that failed last time
  perilune test --shard 2/4 --affected-since origin/main --junit junit.xml";

#[derive(Args)]
pub struct Test {
    /// Keep running: after each save, the specs that it could affect
    #[arg(short, long)]
    watch: bool,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    jest: super::jest_flags::JestFlags,

    #[command(flatten)]
    workspace: super::workspace::WorkspaceFlags,

    /// Run under N seeds, counting up from --seed, and stop at the first that fails
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,

    /// How many spec files run at once [default: one for each core]
    #[arg(long, value_name = "N", env = "PERILUNE_WORKERS")]
    workers: Option<NonZeroUsize>,

    /// Real seconds after which the run is stopped, with exit 2
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(super) run_timeout: Option<Seconds>,

    /// Replace snapshots that differ, and remove those that no test uses
    #[arg(short = 'u', long, visible_alias = "updateSnapshot")]
    update_snapshots: bool,

    /// Exit 0 even if some tests need the engine
    #[arg(long)]
    allow_not_run: bool,

    /// Exit 0 even if no test is found
    #[arg(long, alias = "passWithNoTests")]
    pub(super) pass_with_no_tests: bool,

    #[command(flatten)]
    pub(super) selection: SelectionFlags,

    #[command(flatten)]
    review: ReviewFlags,

    #[command(flatten)]
    pub(super) report: ReportingFlags,

    #[command(flatten)]
    engines: EngineFlags,

    #[command(flatten)]
    coverage: CoverageFlags,

    #[arg(skip)]
    audits: bool,
}

/// The circumstances in which a plan is run.
pub(super) struct Round<'a> {
    pub lane: Option<&'a dyn Lane>,
    pub selected: Selected,
    pub started: Instant,
    /// When the time that the run is allowed began.
    pub limited_since: Instant,
    pub cancellation: &'a Cancellation,
}

impl Test {
    pub fn audit(self) -> Result<Exit, Problem> {
        if self.watch {
            self.remove_old_reports(&super::current_folder()?);
            return Err(Problem::new(
                "an audit cannot watch",
                "use `perilune test --watch`, whose `e` key asks the engine",
            ));
        }
        Self { audits: true, ..self }.run()
    }

    pub fn run(self) -> Result<Exit, Problem> {
        let started = Instant::now();
        let current = super::current_folder()?;
        if self.watch {
            return watch::run(&self, &current);
        }
        let cancellation = cancel_on_interrupt();
        if self.workspace.is_wanted() {
            return self.workspace.run(&self, &current, &cancellation);
        }
        let mut settings = self.start(&current)?;
        if Workspace::is_rooted_in(&settings.root) {
            settings.notes.push("this folder is a workspace, and only --workspace tests each of its packages".into());
        }
        let lane = run::choose_lane(&settings)?;
        let built = run::build(&settings, started, &cancellation);
        run::stand_by(&settings, &cancellation);
        let (plan, selected) = match built.and_then(|()| self.selection.plan(&mut settings, &current)) {
            Err(problem) if problem.is_refusal => {
                let mut reporters = Reporters::new(&settings);
                let outcome = if cancellation.is_requested() { Outcome::Cancelled } else { Outcome::Refused };
                run::refuse(&settings, &problem, outcome, started, &mut |event| reporters.emit(event));
                return reporters.close().map(|()| outcome.into());
            }
            planned => planned?,
        };
        let outcome = self.execute(
            &settings,
            &plan,
            Round { lane: lane.as_deref(), selected, started, limited_since: started, cancellation: &cancellation },
            &mut |_| {},
        );
        // The process is about to end, and freeing a large place would only delay that.
        std::mem::forget(plan);
        outcome.map(Exit::from)
    }

    /// Runs a plan and reports it. `observe` sees what the reporters do.
    pub(super) fn execute(
        &self,
        settings: &Settings,
        plan: &Plan,
        Round { lane, selected, started, limited_since, cancellation }: Round,
        observe: &mut dyn FnMut(&Event),
    ) -> Result<Outcome, Problem> {
        let mut reporters = Reporters::new(settings);
        let mut review = Review::new(&self.review, settings, plan, selected, limited_since, cancellation)?;
        let mut emit = |event: &Event| {
            observe(event);
            reporters.emit(event);
        };
        let outcome = coverage::measure(settings, plan, &mut emit, |emit| {
            run::repeat(settings, self.repeat, emit, |settings, emit| {
                review.watch_over(emit, |emit| {
                    run::run(settings, plan, lane, selected.is_filtered, started, cancellation, emit)
                })
            })
        })?;
        reporters.close()?;
        review.problem.map_or(Ok(outcome), Err)
    }

    /// Reads the settings, and removes the reports of an earlier run.
    pub(super) fn start(&self, current: &Path) -> Result<Settings, Problem> {
        let root = find_root(current);
        let of_flags = self.flags_alone(&root, current);
        let mut settings = self.settings_in(&root, current).inspect_err(|_| {
            _ = Outputs::of(&of_flags).clear(&of_flags);
            outputs::clear_remembered(&root);
        })?;
        let outputs = Outputs::of(&settings);
        outputs.clear(&settings)?;
        outputs.remember(&settings, &Outputs::of(&of_flags));
        self.apply_coverage_rules(&mut settings)?;
        Ok(settings)
    }

    /// For a command that will not run at all.
    pub(super) fn remove_old_reports(&self, current: &Path) {
        if self.workspace.is_wanted() {
            _ = self.workspace.start(self, current);
        } else {
            _ = self.start(current);
        }
    }

    /// The reports that the flags ask for, with no settings file.
    pub(super) fn flags_alone(&self, root: &Path, current: &Path) -> Settings {
        let mut settings = Settings::defaults(root);
        self.apply_destinations(&mut settings, current);
        settings
    }

    fn apply_destinations(&self, settings: &mut Settings, current: &Path) {
        self.report.apply(&mut settings.report, current);
        self.coverage.apply_destinations(&mut settings.coverage, current);
        if self.selection.is_shard() {
            settings.coverage.write_for_merging();
        }
    }

    pub(super) fn apply_coverage_rules(&self, settings: &mut Settings) -> Result<(), Problem> {
        self.coverage.apply_rules(&mut settings.coverage)
    }

    /// With every flag over them, but for [`Self::apply_coverage_rules`].
    pub(super) fn settings_in(&self, root: &Path, current: &Path) -> Result<Settings, Problem> {
        let mut settings = self.game.settings_in(root, current)?;
        settings.run_timeout = self.run_timeout.or(settings.run_timeout);
        self.engines.apply(&mut settings);
        settings.audits = self.audits;
        settings.workers = self.workers.or(settings.workers);
        settings.test_names.clone_from(&self.selection.test_name_pattern);
        self.apply_destinations(&mut settings, current);
        settings.updates_snapshots = self.update_snapshots;
        self.jest.apply(&mut settings, current);
        settings.allow_not_run |= self.allow_not_run;
        settings.pass_with_no_tests |= self.pass_with_no_tests;
        settings.ci = std::env::var("CI").is_ok_and(|value| !matches!(&*value.to_lowercase(), "" | "0" | "false"));
        Ok(settings)
    }
}
