//! What becomes of an engine's results for one job: they are checked, put together with the simulator's, and
//! remembered.

use rustc_hash::FxHashSet;

use super::cache::Record;
use super::escalation::batch_job;
use super::rules::{self, Files};
use super::{Escalation, Router, merge, uncaught};
use crate::event::{EngineRun, FileResult, MetGap, Note, SnapshotCounts, TestResult, Verdict};
use crate::lanes::roblox::{BatchJob, Lane, Mode, Returned};
use crate::plan::Member;
use crate::run::snapshots;

/// How far a later run may rely on this one.
struct Trust {
    /// Whether a test that passed may be skipped next time.
    keeps_passes: bool,
    /// Whether the simulator adds nothing to the job's results, so that it can go straight to the engine next time.
    can_skip_simulator: bool,
}

impl Router<'_> {
    /// Gives the job's final results.
    pub(super) fn take_in(
        &mut self,
        lane: &dyn Lane,
        mode: Mode,
        mut escalation: Escalation,
        mut returned: Returned,
        tally: &mut SnapshotCounts,
    ) -> Files {
        let BatchJob { left_out, lingers, .. } = batch_job(&escalation);
        let left_out = FxHashSet::from_iter(left_out);
        let simulated = escalation.simulated.take().unwrap_or_default();
        let needs_simulator =
            lingers || !left_out.is_empty() || returned.has_used_controls || !returned.uncaught.is_empty();
        self.add_coverage(escalation.owner, std::mem::take(&mut returned.counters));

        drop_passes_named(&mut returned.files, &left_out);
        self.place_uncaught_errors(&simulated, &mut returned, mode);
        mark_as_run_in(&mut returned.files, lane, &escalation.reason);
        if self.settings.run.audits {
            self.note_disagreements(&simulated, &returned, lane);
        }

        // A spec may declare its tests only under conditions that the engine did not meet.
        let unanswered = merge::unanswered(&simulated, &returned.files, &returned.shared_steps);
        let is_answered = unanswered.is_empty() && rules::tests(&returned.files).next().is_some();
        let mut files = merge::combine(simulated, std::mem::take(&mut returned.files), |test| {
            returned.has_used_controls || left_out.contains(&test.full_name) || unanswered.contains(&test.full_name)
        });

        // Saving snapshots changes the fingerprint, so the earlier record has to be found first.
        let job = &escalation.world.job;
        let record = lane.identity().map(|identity| self.cache.take(self.plan, &self.prints, job, identity));
        let has_saved = self.save_snapshots(&mut files, tally);
        self.forget(&files);
        if let Some(mut record) = record.filter(|_| !self.has_focus) {
            let trust = Trust {
                // A test's pass must not hide that its file failed around it.
                keeps_passes: is_answered && has_saved && !returned.has_file_failure,
                can_skip_simulator: is_answered && !needs_simulator,
            };
            (record.lane, record.have_scripts_run) = (lane.name().into(), mode == Mode::Play);
            self.remember(record, escalation, &files, returned, trust);
        }
        files
    }

    /// For a job that the engine gave no result for. Its passes in the simulator no longer count.
    pub(super) fn without_engine_result(&mut self, lane: &dyn Lane, escalation: Escalation) -> Files {
        let needed = format!("a result from {}", lane.name());
        let not_run = |member: &Member| {
            let (spec, gap) = (&self.plan.specs[member.spec], MetGap::lacking(&needed));
            let test = TestResult { verdict: Verdict::NotRun(gap), ..TestResult::passed(spec.name.clone()) };
            (member.spec, FileResult { path: spec.shown_path.clone(), tests: vec![test], ..FileResult::default() })
        };
        let mut files =
            escalation.simulated.unwrap_or_else(|| escalation.world.job.members.iter().map(not_run).collect());
        merge::withhold_passes(&mut files, &needed);
        // The lost result may have been a failure.
        self.forget(&files);
        files
    }

    fn forget(&mut self, files: &Files) {
        for (_, file) in files {
            self.cache.forget_file(&file.path);
        }
    }

    fn place_uncaught_errors(&mut self, simulated: &Files, returned: &mut Returned, mode: Mode) {
        let errors = std::mem::take(&mut returned.uncaught);
        let placed = uncaught::place(self.settings, simulated, &self.warned, &mut returned.files, errors);
        returned.has_file_failure |= placed.has_file_failure;
        self.has_unowned_error |= placed.has_failure && mode == Mode::Play;
    }

    fn note_disagreements(&mut self, simulated: &Files, returned: &Returned, lane: &dyn Lane) {
        let found = merge::disagreements(simulated, &returned.files, lane.name(), returned.has_used_controls);
        self.routed.has_disagreement |= !found.is_empty();
        self.routed.notes.extend(found.into_iter().map(Note::Disagreement));
    }

    /// Says whether all of them could be saved. One that cannot adds a failure to its file.
    fn save_snapshots(&self, files: &mut Files, tally: &mut SnapshotCounts) -> bool {
        let results_before = rules::tests(files).count();
        for (spec, file) in files.iter_mut() {
            snapshots::save(self.settings, &self.plan.specs[*spec], file, tally);
        }
        rules::tests(files).count() == results_before
    }

    fn remember(
        &mut self,
        mut record: Record,
        escalation: Escalation,
        files: &Files,
        returned: Returned,
        trust: Trust,
    ) {
        let Escalation { world, reason, is_needed, .. } = escalation;
        let is_unfiltered = rules::is_unfiltered(&world);
        record.learn(&world.job, files, is_unfiltered, returned.has_used_controls);
        if !trust.keeps_passes {
            record.forget_tests();
        }
        if is_unfiltered && is_needed {
            record.direct_reason = trust.can_skip_simulator.then_some(reason);
        }
        record.modules.extend(returned.modules.into_iter().chain(world.modules));
        self.cache.put(self.plan, &self.prints, &world.job, record);
    }
}

/// A job that skipped the simulator ran whole in the engine. If two of its tests share a name and one is
/// simulator-only, the other's pass in Roblox must not count for it.
fn drop_passes_named(files: &mut Files, names: &FxHashSet<String>) {
    for (_, file) in files {
        file.tests.retain(|test| test.verdict == Verdict::Failed || !names.contains(&test.full_name));
    }
}

fn mark_as_run_in(files: &mut Files, lane: &dyn Lane, reason: &str) {
    for test in files.iter_mut().flat_map(|(_, file)| &mut file.tests) {
        test.route.engine_run = Some(EngineRun { lane: lane.name().into(), reason: reason.into(), is_cached: false });
    }
}
