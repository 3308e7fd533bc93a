//! `perilune merge-coverage`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::exit::Exit;
use crate::cli::flags::coverage::ReportFlags;
use crate::cli::outputs::Outputs;
use crate::config::{Problem, Settings, find_root};
use crate::{coverage, report};

const EXAMPLES: &str = "\
Examples:
  perilune test unit --coverage-partial --coverage-directory parts/unit
  perilune test e2e --coverage-partial --coverage-directory parts/e2e
  perilune merge-coverage parts/unit parts/e2e --coverage-threshold lines=80";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct MergeCoverage {
    /// Each run's coverage-final.json, or its folder
    #[arg(value_name = "PART", required = true)]
    parts: Vec<PathBuf>,

    #[command(flatten)]
    reports: ReportFlags,
}

impl MergeCoverage {
    /// Reads the settings, and removes the reports of an earlier merge.
    pub fn start(&self, current: &Path) -> Result<Settings, Problem> {
        let root = find_root(current);
        let parts: Vec<_> = self.parts.iter().map(|part| coverage::file_of_part(&current.join(part))).collect();
        let with_flags = |mut settings: Settings| {
            (settings.coverage.enabled, settings.report) = (true, Default::default());
            self.reports.apply_destinations(&mut settings.coverage, current);
            settings
        };
        let loaded = Settings::load(&root).map(with_flags);
        let fallback = with_flags(Settings::defaults(&root));
        let settings = loaded.as_ref().unwrap_or(&fallback);
        let cleared = Outputs::of(settings).except(&parts).clear(settings);
        loaded.and_then(|settings| cleared.map(|()| settings))
    }

    pub fn run(self) -> Result<Exit, Problem> {
        let mut settings = self.start(&crate::cli::current_folder()?)?;
        let merged = coverage::merge(&mut settings, &self.parts)?;
        self.reports.apply_thresholds(&mut settings.coverage)?;
        let conclusion = coverage::conclude(&settings, &merged)?;
        let table = report::coverage::render(&conclusion.summary, &settings.coverage.reporters);
        _ = write!(anstream::stdout(), "{table}{}", report::notes::text(&conclusion.notes));
        Ok(if conclusion.has_missed_a_threshold { Exit::Failed } else { Exit::Success })
    }
}
