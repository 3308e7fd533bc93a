//! The flags for coverage.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::config::{CoverageReporter, CoverageSettings, Globs, Percent, Problem, Thresholds, normalize};

#[derive(Args)]
#[command(next_help_heading = "Coverage")]
pub struct CoverageFlags {
    /// Measure which statements, branches, functions and lines run
    #[arg(long, alias = "collectCoverage")]
    coverage: bool,

    /// Do not, whatever the settings say
    #[arg(long, conflicts_with = "coverage_threshold")]
    no_coverage: bool,

    /// Measure, but only write JSON for `perilune merge-coverage`, and apply no threshold
    #[arg(long)]
    coverage_partial: bool,

    /// Measure only these files; a glob that starts with ! takes files away
    #[arg(long, value_name = "GLOB", visible_alias = "collectCoverageFrom")]
    coverage_include: Vec<String>,

    /// Leave these files out
    #[arg(long, value_name = "GLOB")]
    coverage_exclude: Vec<String>,

    /// jest-roblox-cli's; files are instrumented afresh in every run
    #[arg(long = "no-coverage-cache", hide = true)]
    _no_coverage_cache: bool,

    #[command(flatten)]
    reports: ReportFlags,
}

impl CoverageFlags {
    /// The flags that decide which reports are written, and where.
    pub fn apply_destinations(&self, settings: &mut CoverageSettings, current: &Path) {
        let is_asked_for = self.coverage || self.coverage_partial || !self.reports.coverage_threshold.is_empty();
        settings.enabled = (settings.enabled || is_asked_for) && !self.no_coverage;
        (settings.is_partial, settings.is_turned_off) = (self.coverage_partial, self.no_coverage);
        self.reports.apply_destinations(settings, current);
        if self.coverage_partial {
            settings.reporters = vec![CoverageReporter::Json];
        }
    }

    /// The flags that may be mistaken. They change no report's path.
    pub fn apply_rules(&self, settings: &mut CoverageSettings) -> Result<(), Problem> {
        let bad_glob = |message: String| Problem::new(message, "correct that glob");
        if !self.coverage_include.is_empty() {
            settings.include = self.coverage_include.clone().try_into().map_err(bad_glob)?;
        }
        if !self.coverage_exclude.is_empty() {
            settings.exclude =
                Globs::try_from(self.coverage_exclude.clone()).map_err(|error| bad_glob(error.to_string()))?;
        }
        self.reports.apply_thresholds(settings)
    }
}

#[derive(Args)]
pub struct ReportFlags {
    /// Where reports go [default: coverage]
    #[arg(long, value_name = "FOLDER", visible_alias = "coverageDirectory")]
    coverage_directory: Option<PathBuf>,

    /// Which reports to make [default: text lcov]
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',', visible_alias = "coverageReporters")]
    coverage_reporters: Vec<CoverageReporter>,

    /// Exit 1 below this percentage: `80` for every measure, or such as `lines=90,branches=75`
    #[arg(long, value_name = "LEAST", value_delimiter = ',', alias = "coverageThreshold")]
    coverage_threshold: Vec<String>,
}

impl ReportFlags {
    pub fn apply_destinations(&self, settings: &mut CoverageSettings, current: &Path) {
        if let Some(directory) = &self.coverage_directory {
            settings.directory = normalize(current, directory);
        }
        if !self.coverage_reporters.is_empty() {
            settings.reporters.clone_from(&self.coverage_reporters);
        }
    }

    pub fn apply_thresholds(&self, settings: &mut CoverageSettings) -> Result<(), Problem> {
        self.coverage_threshold.iter().try_for_each(|text| {
            set_threshold(&mut settings.thresholds, text).ok_or_else(|| {
                let hint =
                    "give a percentage from 0 to 100, alone or after statements=, branches=, functions= or lines=";
                Problem::new(format!("\"{text}\" is not a coverage threshold"), hint)
            })
        })
    }
}

fn set_threshold(thresholds: &mut Thresholds, text: &str) -> Option<()> {
    let (measure, number) = text.split_once('=').map_or((None, text), |(measure, number)| (Some(measure), number));
    let least = Some(Percent::try_from(number.parse::<f64>().ok()?).ok()?);
    match measure {
        None => *thresholds = Thresholds { statements: least, branches: least, functions: least, lines: least },
        Some(measure) => *thresholds.named(measure)? = least,
    }
    Some(())
}
