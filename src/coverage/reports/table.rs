//! Coverage for the terminal.

use std::fmt::Write;

use super::Grade;
use crate::coverage::data::{Coverage, FileCoverage, Ratio, Totals};
use crate::report::{BAD, CAUTION, DIM, GOOD, Painted, STRONG, plain_line};

const ALL: &str = "All files";
const MAX_RANGES: usize = 5;

pub fn files(coverage: &Coverage) -> String {
    let width = coverage.keys().map(|path| plain_line(path).chars().count()).fold(ALL.len(), usize::max);
    let heading = format!("{:width$}  % Stmts  % Branch   % Funcs   % Lines  Uncovered lines", "File");
    let mut text = format!("\n{}\n", Painted(STRONG, heading));
    let mut row = |name: &str, rest: String| _ = writeln!(text, "{}", format!("{name:width$}{rest}").trim_end());
    for (path, file) in coverage {
        let rest = match file.unmeasured {
            Some(_) => format!("  {}", Painted(BAD, "not measured")),
            None => format!("{}  {}", cells(file.totals()), uncovered(file)),
        };
        row(&plain_line(path), rest);
    }
    row(ALL, cells(Totals::of(coverage.values())));
    text + "\n"
}

pub fn summary(coverage: &Coverage) -> String {
    let parts = Totals::of(coverage.values()).named().map(|(name, ratio)| format!("{name} {ratio}"));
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

/// A range runs on over the lines that hold no code.
fn uncovered(file: &FileCoverage) -> String {
    let lines: Vec<_> = file.lines().into_iter().collect();
    let runs = lines.split(|(_, hits)| *hits > 0).filter_map(|run| Some((run.first()?.0, run.last()?.0)));
    let mut ranges: Vec<_> =
        runs.map(|(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") }).collect();
    if ranges.len() > MAX_RANGES {
        ranges.splice(MAX_RANGES.., ["…".into()]);
    }
    ranges.join(", ")
}
