//! Sending the held jobs to the engine, in one batch for each mode.

use super::cache::Cache;
use super::rules::{self, Files};
use super::{Escalation, Routed, Router, lock, uncaught};
use crate::event::{Counters, Note, SnapshotCounts};
use crate::lanes::roblox::{self, BatchJob, Lane, Mode, Returned, Stop};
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
        if let Some(held) = self.held.get_mut(&owner) {
            held.result.files.extend(files);
        }
    }

    pub(super) fn add_coverage(&mut self, owner: usize, counters: Vec<Counters>) {
        if let Some(held) = self.held.get_mut(&owner) {
            held.result.counters.extend(counters);
        }
    }

    /// Open Cloud runs no Script and has no player. So each e2e spec is simulated again without them, and stays in the
    /// simulator if it then ends differently.
    fn keep_those_that_need_the_game(&mut self, lane: &dyn Lane) {
        let is_doubted =
            |it: &mut Escalation| it.simulated.is_some() && rules::leader(self.plan, &it.world.job).kind.is_e2e();
        let doubted: Vec<_> = self.escalations.extract_if(.., is_doubted).collect();
        let jobs: Vec<_> = doubted.iter().map(|escalation| &escalation.world.job).enumerate().collect();
        let mut idle: Vec<Files> = doubted.iter().map(|_| Vec::new()).collect();
        let stage = self.stage.without_play();
        for finished in workers::run_quietly(&stage, &jobs, self.has_focus) {
            idle[finished.job] = finished.result.files;
        }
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
            let entries = Vec::from_iter(batch.iter().map(batch_job));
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

    /// Simulates the jobs that skipped the simulator, if the engine's results turn out not to be enough: a test used a
    /// control, or there is an uncaught error, whose meaning only the simulator knows.
    fn simulate_late(&mut self, batch: &mut [Escalation], results: &[Result<Returned, Stop>]) {
        // Files share a game, so an error may come from any of them.
        let has_error = results.iter().flatten().any(|returned| !returned.uncaught.is_empty());
        let is_due = |position: usize| results[position].as_ref().is_ok_and(|it| has_error || it.has_used_controls);
        let skipped = batch.iter().enumerate().filter(|(position, it)| it.simulated.is_none() && is_due(*position));
        let jobs = Vec::from_iter(skipped.map(|(position, escalation)| (position, &escalation.world.job)));
        for Finished { job, result, .. } in workers::run_quietly(self.stage, &jobs, self.has_focus) {
            self.add_coverage(batch[job].owner, result.counters);
            batch[job].simulated = Some(result.files);
        }
    }
}

pub(super) fn batch_job(escalation: &Escalation) -> BatchJob {
    let staying = escalation.simulated.iter().flat_map(rules::tests).filter(|test| test.route.is_sim_only);
    BatchJob {
        job: escalation.world.job.clone(),
        left_out: staying.map(|test| &test.full_name).chain(&escalation.world.passed_over).cloned().collect(),
        lingers: escalation.simulated.iter().flat_map(rules::tests).any(|test| test.route.has_background_error),
    }
}
