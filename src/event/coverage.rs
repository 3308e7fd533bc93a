//! How much of each file a run reached.

use std::fmt;

use serde::Serialize;

#[derive(Serialize)]
pub struct CoverageSummary {
    pub totals: Totals,
    pub files: Vec<CoveredFile>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CoveredFile {
    pub file: String,
    pub totals: Totals,
    /// The first and last line of each range that never ran.
    pub uncovered_lines: Vec<(u32, u32)>,
    /// Why it could not be measured.
    pub unmeasured: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Ratio {
    pub covered: usize,
    pub total: usize,
}

impl Ratio {
    pub fn of(hits: impl Iterator<Item = u64>) -> Self {
        hits.map(|hits| Self { covered: usize::from(hits > 0), total: 1 }).fold(Self::default(), Self::plus)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { covered: self.covered + other.covered, total: self.total + other.total }
    }

    /// Rounded down to two places, so that 100 means all.
    pub fn percent(self) -> f64 {
        (self.covered * 10_000).checked_div(self.total).map_or(100.0, |parts| parts as f64 / 100.0)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.total {
            0 => formatter.write_str("none"),
            total => write!(formatter, "{}% ({}/{total})", self.percent(), self.covered),
        }
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Totals {
    pub statements: Ratio,
    pub branches: Ratio,
    pub functions: Ratio,
    pub lines: Ratio,
}

impl Totals {
    pub fn plus(self, other: Self) -> Self {
        Self {
            statements: self.statements.plus(other.statements),
            branches: self.branches.plus(other.branches),
            functions: self.functions.plus(other.functions),
            lines: self.lines.plus(other.lines),
        }
    }

    pub fn named(self) -> [(&'static str, Ratio); 4] {
        let Self { statements, branches, functions, lines } = self;
        [("statements", statements), ("branches", branches), ("functions", functions), ("lines", lines)]
    }
}
