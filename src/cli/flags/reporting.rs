//! The flags that say how results are shown, and where they are written.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::config::{Formatter, ProgressMode, Report, normalize};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportingFlags {
    /// How to show the results [default: default]
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',', env = "PERILUNE_FORMATTERS")]
    formatters: Vec<Formatter>,

    /// Write JUnit's XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write Jest's result JSON
    #[arg(long, visible_alias = "outputFile", value_name = "FILE")]
    output_file: Option<PathBuf>,

    /// Write all that was printed, as JSON
    #[arg(long, visible_alias = "gameOutput", value_name = "FILE")]
    game_output: Option<PathBuf>,

    /// A bar at a terminal (auto), or a line on standard error for each file [default: auto]
    #[arg(long, value_name = "WHEN")]
    progress: Option<ProgressMode>,

    /// List every test, with what it printed
    #[arg(short, long)]
    verbose: bool,

    /// Print nothing. Files are still written
    #[arg(long)]
    silent: bool,

    /// Leave the code out of failures
    #[arg(long)]
    no_show_luau: bool,

    /// Use no colour
    #[arg(long)]
    no_color: bool,
}

impl ReportingFlags {
    pub fn apply(&self, report: &mut Report, current: &Path) {
        if !self.formatters.is_empty() {
            report.formatters.clone_from(&self.formatters);
        }
        let files = [
            (&self.junit, &mut report.junit),
            (&self.output_file, &mut report.output_file),
            (&self.game_output, &mut report.game_output),
        ];
        for (flag, setting) in files {
            *setting = flag.as_ref().map(|path| normalize(current, path)).or(setting.take());
        }
        report.progress = self.progress.unwrap_or(report.progress);
        report.verbose |= self.verbose;
        report.silent |= self.silent;
        if self.no_show_luau {
            report.show_code = Some(false);
        }
        if self.no_color || report.color == Some(false) {
            anstream::ColorChoice::Never.write_global();
        }
    }
}
