//! Leading a report with the cause.
//!
//! One syntax error in a shared module fails every spec that requires it. So the reports for reading hold back their
//! files from the first failure or warning on. At the end, an error that several files share is taken out of them
//! and told once, before the rest.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use crate::event::{Event, Failure, FileResult, Printed, TestResult, Verdict};

/// So many of the tests behind one cause are named, unless the report is verbose.
const MAX_NAMED: usize = 10;

/// An error that several files share, or a syntax error.
pub struct Cause {
    pub failure: Failure,
    /// The full names of the tests that it failed. For a warning, the paths of the files.
    pub names: Vec<String>,
    pub files: usize,
    /// What the first of those tests printed, and its file before it. In a verbose report, what they all did.
    pub output: Vec<Printed>,
}

impl Cause {
    /// The names to show, and a line for those that are left out.
    pub fn named(&self, is_verbose: bool) -> (&[String], Option<String>) {
        let shown = if is_verbose { self.names.len() } else { self.names.len().min(MAX_NAMED) };
        let rest = self.names.len() - shown;
        (&self.names[..shown], (rest > 0).then(|| format!("… and {rest} more, which --verbose lists")))
    }
}

/// What to print next, in this order.
#[derive(Default)]
pub struct Release {
    pub errors: Vec<Cause>,
    /// Without those errors and warnings.
    pub files: Vec<FileResult>,
    pub warnings: Vec<Cause>,
}

pub struct Held {
    is_verbose: bool,
    files: Vec<FileResult>,
}

impl Held {
    pub fn new(is_verbose: bool) -> Self {
        Self { is_verbose, files: Vec::new() }
    }

    /// Keeps the file, unless it can be printed at once.
    pub fn keeps(&mut self, file: &FileResult) -> bool {
        let is_kept = !self.files.is_empty() || file.has_failed() || !file.warnings.is_empty();
        if is_kept {
            let is_quiet = |test: &TestResult| {
                matches!(test.verdict, Verdict::Passed | Verdict::Skipped) && test.route.engine_run.is_none()
            };
            let tests = file.tests.iter().filter(|test| self.is_verbose || !is_quiet(test)).cloned().collect();
            let (path, warnings, output) = (file.path.clone(), file.warnings.clone(), file.output.clone());
            self.files.push(FileResult { path, tests, warnings, output, ..FileResult::default() });
        }
        is_kept
    }

    /// Gives up the files if `event` comes after the last of them.
    pub fn release_before(&mut self, event: &Event) -> Release {
        if !matches!(event, Event::Covered(_) | Event::Finished(_)) {
            return Release::default();
        }
        let mut files = std::mem::take(&mut self.files);
        let (errors, warnings) = (take_errors(&mut files, self.is_verbose), take_warnings(&mut files));
        Release { errors, files, warnings }
    }
}

/// The failures that at least two files have, or that are syntax errors, with the likeliest cause first.
fn shared<'a>(failures: impl Iterator<Item = (usize, &'a Failure)>) -> Vec<Cause> {
    let mut files_with = IndexMap::new();
    for (file, failure) in failures {
        files_with.entry(failure.identity()).or_insert((failure, IndexSet::new())).1.insert(file);
    }
    // With no line to blame, the same words in two files are two faults.
    let is_cause = |(failure, files): &(&Failure, IndexSet<usize>)| {
        failure.is_syntax_error || files.len() > 1 && failure.location.is_some()
    };
    let cause = |(failure, files): (&Failure, IndexSet<usize>)| Cause {
        failure: failure.clone(),
        names: Vec::new(),
        files: files.len(),
        output: Vec::new(),
    };
    let mut causes: Vec<_> = files_with.into_values().filter(is_cause).map(cause).collect();
    causes.sort_by_key(|cause| (!cause.failure.is_syntax_error, Reverse(cause.files)));
    causes
}

/// Takes out of `failures` those that are among `causes`, and gives their positions there.
fn take_matching(failures: &mut Vec<Failure>, causes: &[Cause]) -> IndexSet<usize> {
    let mut taken = IndexSet::new();
    failures.retain(|failure| {
        let position = causes.iter().position(|cause| cause.failure.identity() == failure.identity());
        taken.extend(position);
        position.is_none()
    });
    taken
}

fn take_errors(files: &mut [FileResult], is_verbose: bool) -> Vec<Cause> {
    let tests =
        files.iter().enumerate().flat_map(|(position, file)| file.tests.iter().map(move |test| (position, test)));
    let mut causes = shared(tests.flat_map(|(position, test)| test.failures.iter().map(move |it| (position, it))));
    for file in files {
        file.tests.retain_mut(|test| {
            let taken = take_matching(&mut test.failures, &causes);
            let is_told = !taken.is_empty() && test.failures.is_empty();
            for position in taken {
                let cause = &mut causes[position];
                if is_told && (cause.names.is_empty() || is_verbose) {
                    cause.output.append(&mut file.output);
                    cause.output.append(&mut test.output);
                }
                cause.names.push(test.label());
            }
            !is_told
        });
    }
    causes
}

fn take_warnings(files: &mut [FileResult]) -> Vec<Cause> {
    let warnings =
        files.iter().enumerate().flat_map(|(position, file)| file.warnings.iter().map(move |it| (position, it)));
    let mut causes = shared(warnings);
    for file in files {
        for position in take_matching(&mut file.warnings, &causes) {
            causes[position].names.push(file.path.clone());
        }
    }
    causes
}
