//! What a whole run comes to.

use std::fmt;
use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{FileResult, Note, Verdict, as_seconds};

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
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

#[derive(Clone, Serialize)]
pub struct Summary {
    pub counts: Counts,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub seed: u64,
    #[serde(rename = "seconds", serialize_with = "as_seconds")]
    pub duration: Duration,
    /// Whether some word of the filter selected no test.
    #[serde(skip)]
    pub has_unmatched_filter: bool,
    pub notes: Vec<Note>,
}

impl Summary {
    /// Of something that ran no test.
    pub fn without_tests(outcome: Outcome, notes: Vec<Note>) -> Self {
        let (counts, seed, duration, has_unmatched_filter) = Default::default();
        Self { counts, outcome, seed, duration, has_unmatched_filter, notes }
    }

    /// Of several runs, one after another. The worst gives its outcome and its seed.
    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::without_tests(Outcome::Passed, Vec::new());
        for (position, part) in parts.into_iter().enumerate() {
            if position == 0 || part.outcome.severity() > sum.outcome.severity() {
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

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let name = match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Incomplete { .. } => "incomplete",
            Self::Cancelled => "cancelled",
            Self::Refused => "refused",
            Self::LaneBroke => "lane-broke",
            Self::Crashed => "crashed",
        };
        let mut fields = serializer.serialize_struct("Outcome", 2)?;
        fields.serialize_field("outcome", name)?;
        fields.serialize_field("success", &self.is_success())?;
        fields.end()
    }
}

impl Outcome {
    /// Of two outcomes, the one with the higher number is reported.
    pub fn severity(self) -> u8 {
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
