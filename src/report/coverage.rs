//! Coverage for the terminal.

use std::fmt::Write;

use super::style::{BAD, CAUTION, DIM, GOOD, Painted, STRONG, plain_line};
use crate::config::CoverageReporter;
use crate::event::{CoverageSummary, CoveredFile, Ratio, Totals};

const ALL: &str = "All files";
const MAX_RANGES: usize = 5;

#[derive(Clone, Copy)]
pub enum Grade {
    Low,
    Medium,
    High,
}

impl Grade {
    /// By Istanbul's marks.
    pub fn of(percent: f64) -> Self {
        match percent {
            ..50.0 => Self::Low,
            50.0..80.0 => Self::Medium,
            _ => Self::High,
        }
    }
}

/// The text for each of `reporters` that prints to the terminal.
pub fn render(coverage: &CoverageSummary, reporters: &[CoverageReporter]) -> String {
    let texts = reporters.iter().filter_map(|reporter| match reporter {
        CoverageReporter::Text => Some(table(coverage)),
        CoverageReporter::TextSummary => Some(summary(coverage)),
        _ => None,
    });
    texts.collect()
}

fn table(coverage: &CoverageSummary) -> String {
    let width = coverage.files.iter().map(|it| plain_line(&it.file).chars().count()).fold(ALL.len(), usize::max);
    let heading = format!("{:width$}  % Stmts  % Branch   % Funcs   % Lines  Uncovered lines", "File");
    let mut text = format!("\n{}\n", Painted(STRONG, heading));
    let mut row = |name: &str, rest: String| _ = writeln!(text, "{}", format!("{name:width$}{rest}").trim_end());
    for file in &coverage.files {
        let rest = match file.unmeasured {
            Some(_) => format!("  {}", Painted(BAD, "not measured")),
            None => format!("{}  {}", cells(file.totals), uncovered(file)),
        };
        row(&plain_line(&file.file), rest);
    }
    row(ALL, cells(coverage.totals));
    text + "\n"
}

fn summary(coverage: &CoverageSummary) -> String {
    let parts = coverage.totals.named().map(|(name, ratio)| format!("{name} {ratio}"));
    format!("coverage: {}\n", parts.join(", "))
}

fn cells(totals: Totals) -> String {
    let cell = |ratio: Ratio, width: usize| {
        let (style, text) = match Grade::of(ratio.percent()) {
            _ if ratio.total == 0 => (DIM, "-".into()),
            Grade::Low => (BAD, format!("{:.2}", ratio.percent())),
            Grade::Medium => (CAUTION, format!("{:.2}", ratio.percent())),
            Grade::High => (GOOD, format!("{:.2}", ratio.percent())),
        };
        Painted(style, format!("{text:>width$}")).to_string()
    };
    totals.named().into_iter().zip([9, 10, 10, 10]).map(|((_, ratio), width)| cell(ratio, width)).collect()
}

fn uncovered(file: &CoveredFile) -> String {
    let range = |(first, last): &(u32, u32)| if first == last { first.to_string() } else { format!("{first}-{last}") };
    let mut ranges: Vec<_> = file.uncovered_lines.iter().map(range).collect();
    if ranges.len() > MAX_RANGES {
        ranges.splice(MAX_RANGES.., ["…".into()]);
    }
    ranges.join(", ")
}
