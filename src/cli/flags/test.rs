//! The flags of `perilune test` and `perilune audit`, and the request that they come to.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use clap::Args;

use super::coverage::CoverageFlags;
use super::engine::EngineFlags;
use super::game::{GameFlags, seconds};
use super::jest::JestFlags;
use super::policies::PolicyFlags;
use super::reporting::ReportingFlags;
use super::selection::SelectionFlags;
use super::workspace::WorkspaceFlags;
use crate::cli::outputs::{self, Outputs};
use crate::config::{Problem, Seconds, Settings, find_root};
use crate::report::ndjson;
use crate::run::Request;

#[derive(Args)]
pub struct TestFlags {
    /// Keep running: after each save, the specs that it could affect
    #[arg(short, long)]
    pub watch: bool,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    jest: JestFlags,

    #[command(flatten)]
    pub workspace: WorkspaceFlags,

    /// Run under N seeds, counting up from --seed, and stop at the first that fails
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,

    /// How many spec files run at once [default: one for each core]
    #[arg(long, value_name = "N", env = "PERILUNE_WORKERS")]
    workers: Option<NonZeroUsize>,

    /// Real seconds after which the run is stopped, with exit 2
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub run_timeout: Option<Seconds>,

    /// Replace snapshots that differ, and remove those that no test uses
    #[arg(short = 'u', long, visible_alias = "updateSnapshot")]
    update_snapshots: bool,

    /// Exit 0 even if some tests need the engine
    #[arg(long)]
    allow_not_run: bool,

    /// Exit 0 even if no test is found
    #[arg(long, alias = "passWithNoTests")]
    pub pass_with_no_tests: bool,

    #[command(flatten)]
    pub selection: SelectionFlags,

    #[command(flatten)]
    policies: PolicyFlags,

    #[command(flatten)]
    pub report: ReportingFlags,

    #[command(flatten)]
    engines: EngineFlags,

    #[command(flatten)]
    coverage: CoverageFlags,

    #[arg(skip)]
    pub audits: bool,
}

impl TestFlags {
    pub fn request(&self, mut settings: Settings, current: &Path) -> Request {
        // In watch mode, the settings may have changed since the start.
        ndjson::open_if_wanted(&settings.report);
        settings.run.describes_tests = ndjson::is_open();
        Request {
            selector: self.selection.selector(),
            current: current.to_owned(),
            policies: self.policies.policies(),
            seeds: self.repeat,
            ..Request::new(settings)
        }
    }

    /// Reads the settings, opens the ndjson stream if it is wanted, and removes the reports of an earlier run.
    pub fn start(&self, current: &Path) -> Result<Settings, Problem> {
        let root = find_root(current);
        let of_flags = self.flags_alone(&root, current);
        let mut settings = self.settings_in(&root, current).inspect_err(|_| {
            ndjson::open_if_wanted(&of_flags.report);
            _ = Outputs::of(&of_flags).clear(&of_flags);
            outputs::clear_remembered(&root);
        })?;
        ndjson::open_if_wanted(&settings.report);
        let outputs = Outputs::of(&settings);
        outputs.clear(&settings)?;
        outputs.remember(&settings, &Outputs::of(&of_flags));
        self.apply_coverage_rules(&mut settings)?;
        Ok(settings)
    }

    /// The reports that the flags ask for, with no settings file.
    pub fn flags_alone(&self, root: &Path, current: &Path) -> Settings {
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

    pub fn apply_coverage_rules(&self, settings: &mut Settings) -> Result<(), Problem> {
        self.coverage.apply_rules(&mut settings.coverage)
    }

    /// With every flag over them, but for [`Self::apply_coverage_rules`].
    pub fn settings_in(&self, root: &Path, current: &Path) -> Result<Settings, Problem> {
        let mut settings = self.game.settings_in(root, current)?;
        settings.run_timeout = self.run_timeout.or(settings.run_timeout);
        self.engines.apply(&mut settings);
        settings.run.audits = self.audits;
        settings.workers = self.workers.or(settings.workers);
        self.apply_destinations(&mut settings, current);
        settings.run.updates_snapshots = self.update_snapshots;
        self.jest.apply(&mut settings, current);
        settings.allow_not_run |= self.allow_not_run;
        settings.pass_with_no_tests |= self.pass_with_no_tests;
        settings.run.ci = std::env::var("CI").is_ok_and(|value| !matches!(&*value.to_lowercase(), "" | "0" | "false"));
        Ok(settings)
    }
}
