//! Sending the held jobs to the engine, and remembering what it says.

use rustc_hash::FxHashSet;

use super::cache::Cache;
use super::rules::{self, Files};
use super::{Escalation, Routed, Router, lock, merge, uncaught};
use crate::event::{EngineRun, FileResult, MetGap, Note, SnapshotCounts, TestResult, Verdict};
use crate::lanes::roblox::{self, BatchJob, Lane, Mode, Returned, Stop};
use crate::run::snapshots;
use crate::run::workers::{self, Finished};

impl Router<'_> {
    /// Gives the jobs that were held. The engine's snapshots are saved here, since fingerprints cover them.
    pub fn finish(mut self, tally: &mut SnapshotCounts) -> (Vec<Finished>, Routed) {
        self.staying.sort();
        self.routed.notes.extend(self.staying.drain(..).map(Note::from));
        if let Some(lane) = self.lane.filter(|_| !self.escalations.is_empty()) {
            self.escalations.sort_by_key(|escalation| escalation.world.job.members[0].spec);
            if !lane.can_play() {
                self.keep_those_that_need_the_game(lane);
            }
            self.routed.notes.extend(self.staying.drain(..).map(Note::from));
            self.escalate(lane, tally);
        }
        let is_cancelled = self.stage.cancellation.is_requested();
        (self.held.into_values().filter(|_| !is_cancelled).collect(), self.routed)
    }

    fn settle(&mut self, owner: usize, files: Files) {
        self.held.entry(owner).and_modify(|finished| finished.outcome.files.extend(files));
    }

    /// An e2e spec that ends differently with no Script and no player needs them.
    fn keep_those_that_need_the_game(&mut self, lane: &dyn Lane) {
        let is_doubted =
            |it: &mut Escalation| it.simulated.is_some() && rules::leader(self.plan, &it.world.job).kind.is_e2e();
        let doubted: Vec<_> = self.escalations.extract_if(.., is_doubted).collect();
        let jobs: Vec<_> = doubted.iter().map(|escalation| &escalation.world.job).enumerate().collect();
        let mut idle: Vec<Files> = doubted.iter().map(|_| Vec::new()).collect();
        let stage = self.stage.without_play();
        workers::run(&stage, &jobs, self.has_focus, |it| idle[it.job] = it.outcome.files);
        for (escalation, idle) in doubted.into_iter().zip(idle) {
            if escalation.simulated.as_ref().is_some_and(|played| rules::end_alike(played, &idle)) {
                self.escalations.push(escalation);
            } else {
                self.note_staying(lane, &escalation.world.job, "it uses the game's Scripts or its player");
                self.settle(escalation.owner, escalation.simulated.unwrap_or_default());
            }
        }
    }

    fn escalate(&mut self, lane: &dyn Lane, tally: &mut SnapshotCounts) {
        if self.escalations.is_empty() || self.stage.cancellation.is_requested() {
            return;
        }
        let lock = lock::take(self.settings, &self.stage.cancellation);
        self.routed.stop = lock.as_ref().err().cloned();
        // Another run may have written it meanwhile.
        self.cache = Cache::load(self.settings);
        let is_played = |it: &Escalation| lane.can_play() && rules::leader(self.plan, &it.world.job).kind.is_e2e();
        let (played, idle): (Vec<_>, Vec<_>) = std::mem::take(&mut self.escalations).into_iter().partition(is_played);
        for (mode, mut batch) in [(Mode::Idle, idle), (Mode::Play, played)] {
            let entries = Vec::from_iter(batch.iter().map(entry));
            let specs = Vec::from_iter(entries.iter().flat_map(|entry| &entry.job.members).map(|member| member.spec));
            let results = match &self.routed.stop {
                None if !entries.is_empty() => roblox::run(lane, self.stage, mode, entries, self.has_focus),
                stop => entries.iter().flat_map(|_| stop.clone().map(Err)).collect(),
            };
            self.simulate_late(&mut batch, &results);
            self.warned = uncaught::Warned::in_all(batch.iter().flat_map(|escalation| &escalation.simulated));
            for (escalation, result) in batch.into_iter().zip(results) {
                let owner = escalation.owner;
                let files = match result {
                    Ok(returned) => self.take_in(lane, mode, escalation, returned, tally),
                    Err(stop) => {
                        self.routed.stop.get_or_insert(stop);
                        self.without_engine_result(lane, escalation)
                    }
                };
                self.settle(owner, files);
            }
            if self.has_unowned_error {
                specs.iter().for_each(|&spec| self.cache.forget_file(&self.plan.specs[spec].shown_path));
            }
        }
        if lock.is_ok()
            && let Err(error) = self.cache.save(self.settings)
        {
            self.routed.notes.push(format!("the engine's results could not be remembered: {error}").into());
        }
    }

    /// Simulates those that went straight to the engine, where its results cannot be read without the simulator's.
    fn simulate_late(&mut self, batch: &mut [Escalation], results: &[Result<Returned, Stop>]) {
        // Files share a game, so an error may come from any of them.
        let has_error = results.iter().flatten().any(|returned| !returned.uncaught.is_empty());
        let is_due = |position: usize| results[position].as_ref().is_ok_and(|it| has_error || it.has_used_controls);
        let unseen = batch.iter().enumerate().filter(|(position, it)| it.simulated.is_none() && is_due(*position));
        let jobs = Vec::from_iter(unseen.map(|(position, escalation)| (position, &escalation.world.job)));
        let mut late = Vec::new();
        workers::run(self.stage, &jobs, self.has_focus, |finished| late.push(finished));
        for Finished { job, outcome, .. } in late {
            self.held.entry(batch[job].owner).and_modify(|held| held.outcome.counters.extend(outcome.counters));
            batch[job].simulated = Some(outcome.files);
        }
    }

    fn without_engine_result(&mut self, lane: &dyn Lane, escalation: Escalation) -> Files {
        let needed = format!("a result from {}", lane.name());
        let unseen = |member: &crate::plan::Member| {
            let (spec, gap) = (&self.plan.specs[member.spec], MetGap::lacking(&needed));
            let test = TestResult { verdict: Verdict::NotRun(gap), ..TestResult::passed(spec.name.clone()) };
            (member.spec, FileResult { path: spec.shown_path.clone(), tests: vec![test], ..FileResult::default() })
        };
        let mut files =
            escalation.simulated.unwrap_or_else(|| escalation.world.job.members.iter().map(unseen).collect());
        merge::withhold_passes(&mut files, &needed);
        // The lost result may have been a failure.
        files.iter().for_each(|(_, file)| self.cache.forget_file(&file.path));
        files
    }

    fn take_in(
        &mut self,
        lane: &dyn Lane,
        mode: Mode,
        escalation: Escalation,
        mut returned: Returned,
        tally: &mut SnapshotCounts,
    ) -> Files {
        let BatchJob { left_out, lingers, .. } = entry(&escalation);
        let left_out = FxHashSet::from_iter(left_out);
        let Escalation { owner, world, simulated, reason, is_needed, .. } = escalation;
        let (settings, plan, job) = (self.settings, self.plan, &world.job);
        let needs_simulator = returned.has_used_controls || !returned.uncaught.is_empty();
        self.held.entry(owner).and_modify(|finished| finished.outcome.counters.extend(returned.counters));
        let simulated = simulated.unwrap_or_default();
        // A job that went unseen took along the namesakes of tests that steer, whose passes must not answer for those.
        for (_, file) in &mut returned.files {
            file.tests.retain(|test| test.verdict == Verdict::Failed || !left_out.contains(&test.full_name));
        }
        let placed = uncaught::place(settings, &simulated, &self.warned, &mut returned.files, returned.uncaught);
        returned.has_file_failure |= placed.has_file_failure;
        self.has_unowned_error |= placed.has_failure && mode == Mode::Play;
        let engine_run = EngineRun { lane: lane.name().into(), reason: reason.clone(), is_cached: false };
        let real = returned.files.iter_mut().flat_map(|(_, file)| &mut file.tests);
        real.for_each(|test| test.route.engine_run = Some(engine_run.clone()));
        // A spec may declare its tests only under conditions that the engine did not meet.
        let unanswered = merge::unanswered(&simulated, &returned.files, &returned.shared_steps);
        let is_unanswered = !unanswered.is_empty() || rules::tests(&returned.files).next().is_none();
        if settings.run.audits {
            let found = merge::disagreements(&simulated, &returned.files, lane.name(), returned.has_used_controls);
            self.routed.has_disagreement |= !found.is_empty();
            self.routed.notes.extend(found.into_iter().map(Note::Disagreement));
        }
        let record = lane.identity().map(|identity| self.cache.take(plan, &self.prints, job, identity));
        let mut files = merge::combine(simulated, returned.files, |test| {
            returned.has_used_controls || left_out.contains(&test.full_name) || unanswered.contains(&test.full_name)
        });
        let count = |files: &Files| rules::tests(files).count();
        let before_saving = count(&files);
        for (spec, file) in &mut files {
            snapshots::save(settings, &plan.specs[*spec], file, tally);
            self.cache.forget_file(&file.path);
        }
        let Some(mut record) = record.filter(|_| !self.has_focus) else { return files };

        let is_unfiltered = rules::is_unfiltered(&world);
        record.learn(job, &files, is_unfiltered, returned.has_used_controls);
        // No test's pass can stand for a file that fails around it.
        if returned.has_file_failure || is_unanswered || count(&files) > before_saving {
            record.forget_tests();
        }
        if is_unfiltered && is_needed {
            let is_direct = left_out.is_empty() && !(needs_simulator || lingers || is_unanswered);
            record.direct_reason = is_direct.then_some(reason);
        }
        (record.lane, record.have_scripts_run) = (engine_run.lane, mode == Mode::Play);
        record.modules.extend(returned.modules.into_iter().chain(world.modules));
        self.cache.put(plan, &self.prints, job, record);
        files
    }
}

fn entry(escalation: &Escalation) -> BatchJob {
    let staying = escalation.simulated.iter().flat_map(rules::tests).filter(|test| test.route.is_sim_only);
    BatchJob {
        job: escalation.world.job.clone(),
        left_out: staying.map(|test| &test.full_name).chain(&escalation.world.passed_over).cloned().collect(),
        lingers: escalation.simulated.iter().flat_map(rules::tests).any(|test| test.route.has_background_error),
    }
}
