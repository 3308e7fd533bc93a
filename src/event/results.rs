//! The result of a file, and of each test in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::MetGap;

#[derive(Default)]
pub struct FileResult {
    /// From the project's root.
    pub path: String,
    pub tests: Vec<TestResult>,
    /// Errors that fail nothing, such as those in TestEZ's background threads.
    pub warnings: Vec<Failure>,
    /// What was printed outside any test.
    pub output: Vec<Printed>,
    /// Until the run has saved them.
    pub snapshots: Option<Snapshots>,
    /// The full names of the tests that are still to be written.
    pub todo: BTreeSet<String>,
    /// The files of the scripts that its world loaded. The specs of one world share the list.
    pub loaded: Arc<[PathBuf]>,
    /// The other paths that its world read, listed or asked about, whether or not they exist.
    pub looked_at: Arc<[PathBuf]>,
}

impl FileResult {
    pub fn has_failed(&self) -> bool {
        self.tests.iter().any(|test| test.verdict == Verdict::Failed)
    }

    pub fn is_todo(&self, test: &TestResult) -> bool {
        test.verdict == Verdict::Skipped && self.todo.contains(&test.full_name)
    }
}

/// The names of a test's blocks, then its own. A test that is a whole file has that file's name.
pub fn titles_in(full_name: &str) -> Vec<&str> {
    full_name.split_once(" › ").map_or(full_name, |(_, titles)| titles).split(" › ").collect()
}

/// What a spec's tests made of its snapshots. A key is a test's title, any hint, and a count.
#[derive(Default)]
pub struct Snapshots {
    pub stored: BTreeMap<Vec<u8>, Vec<u8>>,
    /// Those that matched, and those that are to be written.
    pub taken: Vec<TakenSnapshot>,
    /// Whether or not they ran.
    pub tests: Vec<DeclaredTest>,
}

pub struct TakenSnapshot {
    pub key: Vec<u8>,
    pub text: Vec<u8>,
    pub full_name: String,
}

pub struct DeclaredTest {
    pub title: Vec<u8>,
    pub full_name: String,
}

/// One test, or one failure of a file outside its tests.
#[derive(Clone)]
pub struct TestResult {
    pub full_name: String,
    pub verdict: Verdict,
    pub failures: Vec<Failure>,
    pub output: Vec<Printed>,
    pub duration: Duration,
    pub route: Route,
}

/// Where a test ran, and where it could.
#[derive(Clone, Default)]
pub struct Route {
    /// Absent for the simulator's own verdict.
    pub engine_run: Option<EngineRun>,
    /// Whether it can never leave the simulator.
    pub is_sim_only: bool,
    /// Whether it listened for an event that only the engine fires.
    pub awaits_engine: bool,
    /// Whether an error in another thread failed it, which may have been after its end.
    pub has_background_error: bool,
}

#[derive(Clone)]
pub struct EngineRun {
    pub lane: String,
    pub reason: String,
    /// Whether the verdict is that of an earlier run.
    pub is_cached: bool,
}

impl TestResult {
    /// For a failure that no test's own code caused.
    pub fn failed(full_name: String, failure: Failure) -> Self {
        Self { verdict: Verdict::Failed, failures: vec![failure], ..Self::passed(full_name) }
    }

    /// Its full name, and the lane that gave its verdict unless that is the simulator.
    pub fn label(&self) -> String {
        match &self.route.engine_run {
            Some(EngineRun { lane, is_cached, .. }) => {
                format!("{} [{lane}{}]", self.full_name, if *is_cached { ", cached" } else { "" })
            }
            None => self.full_name.clone(),
        }
    }

    pub fn passed(full_name: String) -> Self {
        let (failures, output, duration, route) = Default::default();
        Self { full_name, verdict: Verdict::Passed, failures, output, duration, route }
    }
}

#[derive(Clone, PartialEq)]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
    NotRun(MetGap),
}

/// A verdict without its gap.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum VerdictKind {
    Passed,
    Failed,
    Skipped,
    NotRun,
}

impl Verdict {
    pub fn kind(&self) -> VerdictKind {
        match self {
            Self::Passed => VerdictKind::Passed,
            Self::Failed => VerdictKind::Failed,
            Self::Skipped => VerdictKind::Skipped,
            Self::NotRun(_) => VerdictKind::NotRun,
        }
    }
}

#[derive(Clone, Default)]
pub struct Failure {
    pub message: String,
    pub location: Option<Location>,
    pub comparison: Option<Comparison>,
    /// The user's own frames, innermost first.
    pub frames: Vec<Frame>,
    pub hints: Vec<String>,
    /// Whether a script did not compile, which often causes other failures.
    pub is_syntax_error: bool,
}

impl Failure {
    /// What two failures share if they are the same error, whatever code led to it.
    pub fn identity(&self) -> (&str, Option<(&str, u32)>, Option<&Comparison>) {
        (&self.message, self.location.as_ref().map(|at| (at.file.as_str(), at.line)), self.comparison.as_ref())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub expected: String,
    pub received: String,
}

#[derive(Clone, PartialEq)]
pub struct Location {
    /// A path from the project's root, or a full name for a script that has no file.
    pub file: String,
    pub line: u32,
    pub excerpt: Option<Excerpt>,
}

/// The lines around a location.
#[derive(Clone, PartialEq)]
pub struct Excerpt {
    pub first_line: u32,
    pub text: String,
}

#[derive(Clone)]
pub struct Frame {
    pub file: String,
    pub line: u32,
    pub function: Option<String>,
}

#[derive(Clone)]
pub struct Printed {
    pub is_warning: bool,
    pub text: Vec<u8>,
}
