//! Running a plan once: every job on the workers or in a real engine, and their results as one stream of events.

use std::collections::BTreeMap;
use std::time::Instant;

use super::routing::Router;
use super::snapshots;
use super::workers::{self, Finished};
use crate::cancellation::Cancellation;
use crate::config::{Problem, Settings};
use crate::event::{Counts, Event, FileResult, Note, Outcome, SnapshotCounts, Summary};
use crate::lanes::roblox::{Lane, Stop};
use crate::lanes::stage::Stage;
use crate::plan::{Job, Plan};

pub fn execute(
    settings: &Settings,
    plan: &Plan,
    lane: Option<&dyn Lane>,
    is_filtered: bool,
    started: Instant,
    cancellation: &Cancellation,
    emit: &mut dyn FnMut(Event),
) -> Outcome {
    let files = plan.spec_count();
    emit(Event::Started { files, notes: plan.notes.clone() });
    let stage = Stage::new(settings, plan, cancellation);
    let mut results = Results {
        settings,
        plan,
        snapshots: SnapshotCounts::default(),
        emit,
        counts: Counts::default(),
        waiting: BTreeMap::new(),
        next_job: 0,
        has_crashed: false,
        unmatched_words: plan.unmatched_words.clone(),
    };

    // A focus in TestEZ skips the tests of every other spec too, so the jobs that might have one go first.
    let (suspects, mut rest): (Vec<(usize, &Job)>, Vec<_>) =
        plan.jobs.iter().enumerate().partition(|(_, job)| job.members.iter().any(|member| member.may_focus));
    let mut early = Vec::new();
    workers::run(&stage, &suspects, false, |finished| early.push(finished));
    let has_focus = early.iter().any(|finished| finished.outcome.has_focus);
    let mut router = Router::new(&stage, lane);
    router.has_focus = has_focus;
    rest.retain(|&(position, job)| !router.bypasses(position, job, |finished| results.add(finished)));
    for finished in early {
        if has_focus && !finished.outcome.has_focus {
            rest.push((finished.job, &plan.jobs[finished.job]));
        } else if let Some(finished) = router.admit(finished) {
            results.add(finished);
        }
    }
    workers::run(&stage, &rest, has_focus, |finished| {
        if let Some(finished) = router.admit(finished) {
            results.add(finished);
        }
    });
    let (held, routed) = router.finish(&mut results.snapshots);
    held.into_iter().for_each(|finished| results.add(finished));

    let unfinished_files = results.send_the_rest(&plan.jobs);
    let checked: Vec<_> =
        plan.type_tests.iter().map(|it| crate::lanes::external::type_check::run(settings, it, cancellation)).collect();
    let has_unchecked_types = checked.iter().any(Option::is_none);
    for file in checked.into_iter().flatten().flatten() {
        results.counts.add(&file);
        results.unmatched_words.retain(|word| !file.path.contains(word));
        (results.emit)(Event::File(file));
    }

    let (counts, mut notes) = (results.counts, routed.notes);
    if let Some(Stop::Broke(problem) | Stop::Refused(problem)) = &routed.stop {
        notes.push(explain(problem));
    }
    notes.extend(lane.and_then(Lane::caveat).map(Note::from));
    if let Some(hint) = plan.sources.hint().filter(|_| counts.failed + counts.not_run > 0) {
        notes.push(Note::Hint { text: hint.into() });
    }
    if results.snapshots != SnapshotCounts::default() {
        notes.push(Note::Snapshots(results.snapshots));
    }
    let has_unmatched_words = unfinished_files == 0 && !plan.specs.is_empty() && !results.unmatched_words.is_empty();
    if has_unmatched_words {
        let note = |word| format!("no test matches the filter \"{word}\", in {} spec files", plan.specs.len());
        notes.extend(results.unmatched_words.iter().map(note).map(Note::from));
    }
    let outcome = match counts {
        _ if results.has_crashed => Outcome::Crashed,
        _ if matches!(routed.stop, Some(Stop::Broke(_))) => Outcome::LaneBroke,
        _ if unfinished_files > 0 => {
            notes.push(format!("cancelled: {unfinished_files} of {files} spec files did not finish").into());
            Outcome::Cancelled
        }
        _ if has_unchecked_types => {
            notes.push("cancelled: the type tests did not finish".into());
            Outcome::Cancelled
        }
        Counts { failed: 1.., .. } => Outcome::Failed,
        _ if routed.has_disagreement => Outcome::Failed,
        _ if routed.stop.is_some() => Outcome::Refused,
        _ if has_unmatched_words => Outcome::Incomplete {
            allowed: settings.pass_with_no_tests && (counts.not_run == 0 || settings.allow_not_run),
        },
        Counts { not_run: 1.., .. } => Outcome::Incomplete { allowed: settings.allow_not_run },
        _ if counts.total() == 0 => {
            notes.push(match (is_filtered, plan.specs.len()) {
                (true, specs @ 1..) => format!("no test matches the filter, in {specs} spec files").into(),
                _ if settings.typecheck.only => "no type test was found: name them *.spec-d.ts or *.spec-d.luau".into(),
                _ => "no spec was found: name them *.spec.luau, *.test.luau, or *Spec.luau under tests/".into(),
            });
            Outcome::Incomplete { allowed: settings.pass_with_no_tests }
        }
        _ => Outcome::Passed,
    };
    (results.emit)(Event::Finished(Summary {
        counts,
        outcome,
        seed: settings.seed,
        duration: started.elapsed(),
        has_unmatched_filter: has_unmatched_words,
        notes,
    }));
    plan.template.bytecode.save();
    outcome
}

pub fn explain(problem: &Problem) -> Note {
    Note::Problem { message: problem.message.clone(), hint: problem.hint.clone() }
}

/// Holds each job's results until those of every earlier job have been sent.
struct Results<'a> {
    settings: &'a Settings,
    plan: &'a Plan,
    snapshots: SnapshotCounts,
    emit: &'a mut dyn FnMut(Event),
    counts: Counts,
    waiting: BTreeMap<usize, Vec<(usize, FileResult)>>,
    next_job: usize,
    has_crashed: bool,
    /// The filter's words that have selected nothing so far.
    unmatched_words: Vec<String>,
}

impl Results<'_> {
    fn add(&mut self, mut finished: Finished) {
        self.has_crashed |= finished.has_crashed;
        (self.emit)(Event::Counted(finished.outcome.counters));
        for (spec, file) in &mut finished.outcome.files {
            snapshots::save(self.settings, &self.plan.specs[*spec], file, &mut self.snapshots);
            self.counts.add(file);
            self.unmatched_words.retain(|word| !file.tests.iter().any(|test| test.full_name.contains(word)));
            (self.emit)(Event::Progressed(self.counts));
        }
        self.waiting.insert(finished.job, finished.outcome.files);
        self.send_ready();
    }

    /// Passes over the jobs that never finished, and says how many files they hold.
    fn send_the_rest(&mut self, jobs: &[Job]) -> usize {
        let mut unfinished_files = 0;
        while let Some(job) = jobs.get(self.next_job) {
            unfinished_files += job.members.len();
            self.next_job += 1;
            self.send_ready();
        }
        unfinished_files
    }

    fn send_ready(&mut self) {
        while let Some(mut files) = self.waiting.remove(&self.next_job) {
            files.sort_by_key(|(spec, _)| *spec);
            files.into_iter().for_each(|(_, file)| (self.emit)(Event::File(file)));
            self.next_job += 1;
        }
    }
}
