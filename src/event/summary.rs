//! What a whole run comes to.

use std::fmt;
use std::time::Duration;

use super::{FileResult, Note, Verdict};

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub not_run: usize,
}

impl Counts {
    pub fn add(&mut self, file: &FileResult) {
        for test in &file.tests {
            *match test.verdict {
                Verdict::Passed => &mut self.passed,
                Verdict::Failed => &mut self.failed,
                Verdict::Skipped => &mut self.skipped,
                Verdict::NotRun(_) => &mut self.not_run,
            } += 1;
        }
    }

    pub fn total(&self) -> usize {
        self.passed + self.failed + self.skipped + self.not_run
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} passed, {} failed", self.passed, self.failed)?;
        let mut optional =
            [(self.skipped, "skipped"), (self.not_run, "not run")].into_iter().filter(|(count, _)| *count > 0);
        optional.try_for_each(|(count, label)| write!(formatter, ", {count} {label}"))
    }
}

#[derive(Clone)]
pub struct Summary {
    pub counts: Counts,
    pub outcome: Outcome,
    pub seed: u64,
    pub duration: Duration,
    /// Whether some word of the filter selected no test.
    pub has_unmatched_filter: bool,
    pub notes: Vec<Note>,
}

impl Summary {
    /// Of something that ran no test.
    pub fn without_tests(outcome: Outcome, notes: Vec<Note>) -> Self {
        let (counts, seed, duration, has_unmatched_filter) = Default::default();
        Self { counts, outcome, seed, duration, has_unmatched_filter, notes }
    }

    /// Of several runs, one after another. The gravest gives its outcome and its seed.
    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::without_tests(Outcome::Passed, Vec::new());
        for (position, part) in parts.into_iter().enumerate() {
            if position == 0 || part.outcome.gravity() > sum.outcome.gravity() {
                (sum.outcome, sum.seed) = (part.outcome, part.seed);
            }
            sum.counts.passed += part.counts.passed;
            sum.counts.failed += part.counts.failed;
            sum.counts.skipped += part.counts.skipped;
            sum.counts.not_run += part.counts.not_run;
            sum.duration += part.duration;
            sum.notes.extend_from_slice(&part.notes);
        }
        sum
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
    /// Something was not run, or no test was found. `allowed` if the user has said that this is fine.
    Incomplete {
        allowed: bool,
    },
    /// The run was stopped before every file had finished.
    Cancelled,
    /// Nothing was run, because the result could not have been trusted.
    Refused,
    /// Studio or Open Cloud gave no usable result.
    LaneBroke,
    /// A bug in perilune stopped a file.
    Crashed,
}

impl Outcome {
    /// Of two outcomes, the graver is the one to report.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Incomplete { allowed: true } => 1,
            Self::Incomplete { allowed: false } => 2,
            Self::Refused => 3,
            Self::Failed => 4,
            Self::Cancelled => 5,
            Self::LaneBroke => 6,
            Self::Crashed => 7,
        }
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Passed | Self::Incomplete { allowed: true })
    }
}
