//! What stands between a run and its reporters: `--bail`, the time limit, the record of failures, and the
//! list of tests that need the engine. Each may change how the run ends.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Instant;

use super::Failures;
use super::needs_engine::NeedsEngine;
use super::selector::Planned;
use crate::cancellation::Cancellation;
use crate::config::{NEEDS_ENGINE_FILE, Problem, Seconds, Settings};
use crate::event::{Event, Note, Outcome, Summary};
use crate::plan::{Plan, Selection};

#[derive(Clone, Copy, Default)]
pub struct Policies {
    /// Stop once so many spec files have failed.
    pub bail: Option<NonZeroUsize>,
    pub updates_needs_engine: bool,
}

/// Applies the policies to a run's events as they pass.
pub struct Supervisor<'a> {
    policies: Policies,
    settings: &'a Settings,
    plan: &'a Plan,
    is_part: bool,
    cancellation: &'a Cancellation,
    /// The specs that run with no filter on their tests.
    whole_specs: BTreeSet<&'a str>,
    failures: Failures,
    earlier_failures: Failures,
    needs_engine: Option<NeedsEngine>,
    failed_tests: usize,
    failed_files: usize,
    limited_since: Instant,
    /// Dropping it ends the thread that keeps the time limit.
    _timer: Option<Sender<()>>,
    pub problem: Option<Problem>,
}

fn cancel_after(limit: Seconds, since: Instant, cancellation: Cancellation) -> Sender<()> {
    let ((timer, end), left) = (mpsc::channel(), limit.0.saturating_sub(since.elapsed()));
    if left.is_zero() {
        cancellation.request();
    }
    std::thread::spawn(move || {
        if end.recv_timeout(left) == Err(RecvTimeoutError::Timeout) {
            cancellation.request();
        }
    });
    timer
}

impl<'a> Supervisor<'a> {
    pub fn new(
        policies: Policies,
        settings: &'a Settings,
        &Planned { ref plan, is_part, .. }: &'a Planned,
        limited_since: Instant,
        cancellation: &'a Cancellation,
    ) -> Result<Self, Problem> {
        let members = plan.jobs.iter().flat_map(|job| &job.members);
        let whole =
            members.filter(|member| member.selection == Selection::Everything && settings.run.test_names.is_none());
        let failures = Failures::load(settings, plan);
        Ok(Self {
            policies,
            settings,
            plan,
            is_part,
            cancellation,
            whole_specs: whole.map(|member| &*plan.specs[member.spec].shown_path).collect(),
            earlier_failures: failures.clone(),
            failures,
            needs_engine: NeedsEngine::load(settings, policies.updates_needs_engine)?,
            failed_tests: 0,
            failed_files: 0,
            limited_since,
            _timer: settings.run_timeout.map(|limit| cancel_after(limit, limited_since, cancellation.clone())),
            problem: None,
        })
    }

    /// Passes the events of `run` on to `emit`, and gives the outcome that was reported.
    pub fn watch_over(
        &mut self,
        emit: &mut dyn FnMut(Event),
        run: impl FnOnce(&mut dyn FnMut(Event)) -> Outcome,
    ) -> Outcome {
        let mut reported = None;
        let outcome = run(&mut |mut event| {
            if let Event::Progressed(counts) = &event {
                self.count(counts.failed);
            } else if let Event::File(file) = &event {
                self.failures.record(file, self.whole_specs.contains(&*file.path));
                if let Some(list) = &mut self.needs_engine {
                    list.record(file);
                }
            } else if let Event::Finished(summary) = &mut event {
                self.finish(summary);
                reported = Some(summary.outcome);
            }
            emit(event);
        });
        reported.unwrap_or(outcome)
    }

    fn count(&mut self, failed_tests: usize) {
        self.failed_files += usize::from(failed_tests > std::mem::replace(&mut self.failed_tests, failed_tests));
        if self.has_bailed() {
            self.cancellation.request();
        }
    }

    fn has_bailed(&self) -> bool {
        self.policies.bail.is_some_and(|limit| self.failed_files >= limit.get())
    }

    fn finish(&mut self, summary: &mut Summary) {
        if self.failures != self.earlier_failures {
            self.failures.save(self.settings);
        }
        if summary.outcome == Outcome::Cancelled && self.has_bailed() {
            summary.outcome = Outcome::Failed;
            summary.notes.push("--bail stopped the run".into());
        }
        let overrun = self.settings.run_timeout.filter(|limit| self.limited_since.elapsed() >= limit.0);
        if let Some(limit) = overrun.filter(|_| summary.outcome == Outcome::Cancelled) {
            summary.notes.push(format!("the run reached its time limit of {} seconds", limit.0.as_secs_f64()).into());
        }
        let has_no_test = summary.counts.total() == 0 && matches!(summary.outcome, Outcome::Incomplete { .. });
        if has_no_test && self.is_part {
            (summary.outcome, summary.notes) = (Outcome::Passed, vec!["nothing to run".into()]);
        }

        let Some(list) = &mut self.needs_engine else { return };
        if self.policies.updates_needs_engine {
            let has_every_spec = self.whole_specs.len() == self.plan.specs.len() && !has_no_test;
            let has_ended_well = matches!(summary.outcome, Outcome::Passed | Outcome::Incomplete { .. });
            self.problem = list.update(self.settings, has_every_spec && has_ended_well).err();
        }
        let unlisted: Vec<_> = list.unlisted().map(|name| Note::UnlistedNeedOfEngine { name: name.clone() }).collect();
        if !unlisted.is_empty() {
            summary.notes.extend(unlisted);
            summary.notes.push(Note::Hint { text: "if that is expected, --update-needs-engine adds them".into() });
        } else if summary.counts.not_run > 0 && summary.outcome == (Outcome::Incomplete { allowed: false }) {
            summary.notes.push(format!("every test that was not run is in {NEEDS_ENGINE_FILE}").into());
            let allowed = !summary.has_unmatched_filter || self.settings.pass_with_no_tests;
            summary.outcome = Outcome::Incomplete { allowed };
        }
    }
}
