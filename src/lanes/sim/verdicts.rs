//! From the steps that ran and the world's journal to each test's verdict.
//!
//! This happens once the whole job is over, because a thread that a test started can still fail
//! it, or need the engine, while a later test runs.

use std::sync::Arc;

use super::attribution::{self, MAX_DROPS_SHOWN};
use super::failures::FailureReader;
use super::hints;
use super::host::{Recording, Step};
use crate::engine::Scope;
use crate::event::{FileResult, MetGap, Route, TestResult, Verdict};
use crate::lanes::outcome::Status;
use crate::lanes::stage::Stage;
use crate::lanes::uncaught::{self, LeftWaiting};
use crate::plan::{Job, Selection, SpecKind};
use crate::stdlib::SpecEffects;

/// A result for each of the job's members.
pub fn decide(scope: &Scope, stage: &Stage, job: &Job, recording: Recording) -> Vec<FileResult> {
    let script_named = |chunk: &str| scope.script_named(chunk);
    let journal = scope.world.journal.borrow();
    let reader = FailureReader::new(stage, &script_named, &journal);

    let specs: Vec<_> = job.members.iter().map(|member| &stage.plan.specs[member.spec]).collect();
    let mut files: Vec<_> =
        specs.iter().map(|spec| FileResult { path: spec.shown_path.clone(), ..FileResult::default() }).collect();
    let loaded = Arc::from(scope.loaded_files());
    let looked_at = Arc::from_iter(scope.world.states.get::<SpecEffects>().take().looked_at);
    files.iter_mut().for_each(|file| (file.loaded, file.looked_at) = (Arc::clone(&loaded), Arc::clone(&looked_at)));
    files[0].tests.reserve(recording.steps.len());
    for (member, full_name) in recording.todo {
        files[member].todo.insert(full_name);
    }
    for (member, snapshots) in recording.snapshots {
        files[member].snapshots = Some(snapshots);
    }
    let attributed = attribution::read(&reader, &recording.steps, &recording.assertions);
    let mut left_waiting: Vec<_> = files.iter().map(|_| LeftWaiting::default()).collect();
    let blocks_tests = steps_that_block(&recording.steps);

    let mut lasting_gap =
        (specs[0].kind.is_e2e() && !scope.world.has_game()).then(|| MetGap::lacking("a Play session"));
    let (mut shared_never_fires, mut shared_dropped) = (Vec::new(), Vec::new());
    // Tests behind a hook or a file that steered depend on what it did.
    let mut is_behind_controls = false;
    let last_test = recording.steps.iter().rposition(|step| !step.is_shared);
    // A filter by name has to load every spec, to learn the names of its tests.
    let is_by_name = |member: &crate::plan::Member| matches!(member.selection, Selection::Named(_));
    let has_name_filter = stage.settings.run.test_names.is_some() || job.members.iter().any(is_by_name);
    let is_passed_over = has_name_filter && last_test.is_none();
    for (position, (step, mut seen)) in recording.steps.into_iter().zip(attributed).enumerate() {
        let (file, dialect) = (&mut files[step.member], recording.dialects[step.member].as_deref());
        lasting_gap = lasting_gap.or(seen.lasting_gap);
        if step.status == Status::Retried {
            continue;
        } else if step.is_shared {
            is_behind_controls |= seen.has_used_controls;
            shared_never_fires.extend(seen.never_fires.iter().cloned());
            shared_dropped.append(&mut seen.dropped);
        }

        if is_passed_over && step.status != Status::Failed {
            continue;
        }

        let is_strict = uncaught::is_strict(stage.settings, dialect);
        let mut in_other_threads = seen.assertions;
        if is_strict { &mut in_other_threads } else { &mut file.warnings }.append(&mut seen.errors);
        in_other_threads.append(&mut seen.handler_errors);
        file.warnings.append(&mut seen.warnings);
        let is_game_broken = !seen.game_errors.is_empty();
        let has_background_error = is_game_broken || !in_other_threads.is_empty() || step.has_failed_late;
        let has_failed = step.status == Status::Failed || !step.failures.is_empty() || has_background_error;
        for traceback in step.left_waiting.iter().filter(|_| !has_failed) {
            left_waiting[step.member].add(&reader.locator, &step.full_name, traceback);
        }
        let own_failures = step.failures.iter().map(|failure| reader.failure(failure));
        let mut failures: Vec<_> = own_failures.chain(in_other_threads).collect();
        if let Some(failure) = failures.first_mut().filter(|_| is_passed_over) {
            failure.hints.push("this file may hold a test that the filter selects, so its failure counts".into());
        }

        // A shared step that passed, or whose gap the tests behind it will report, has no result of its own.
        let has_untold_gap = seen.gap.is_some()
            && step.status == Status::Passed
            && last_test.is_some_and(|last_test| last_test < position || lasting_gap.is_none());
        let gap = seen.gap.or_else(|| lasting_gap.clone());
        let is_told_later = !is_game_broken && blocks_tests[position] && lasting_gap.is_some();
        if step.is_shared && !has_untold_gap && (!has_failed || is_told_later) {
            file.output.append(&mut seen.output.lines);
            continue;
        }
        let is_unit = specs[step.member].kind == SpecKind::Unit && dialect.is_none_or(|dialect| dialect == "table");
        let awaits_engine = !seen.never_fires.is_empty() || !shared_never_fires.is_empty();
        let route = Route {
            engine_run: None,
            is_sim_only: is_unit || is_behind_controls || seen.has_used_controls,
            awaits_engine,
            has_background_error,
        };
        let verdict = match (gap, step.status) {
            // The step's own failures may follow from the gap. The game's errors do not.
            (Some(_), _) if is_game_broken => {
                failures.clear();
                Verdict::Failed
            }
            // After a gap, a skip may be only the spec's answer to the error that it caught.
            (None, Status::Skipped | Status::Blocked) => Verdict::Skipped,
            (Some(gap), _) if is_unit && !seen.has_used_controls => {
                failures = vec![reader.gap_in_unit_spec(gap)];
                Verdict::Failed
            }
            (Some(gap), _) => {
                failures.clear();
                Verdict::NotRun(gap)
            }
            (None, _) if has_failed => {
                let silent = seen.never_fires.iter().chain(&shared_never_fires);
                let silent = silent.filter(|event| !seen.requested.contains(&event.member));
                if let Some(failure) = failures.first_mut() {
                    failure.hints.extend(hints::for_silent_events(silent, step.waited));
                    failure.hints.extend(seen.dropped.iter().chain(&shared_dropped).take(MAX_DROPS_SHOWN).cloned());
                }
                Verdict::Failed
            }
            (None, _) => Verdict::Passed,
        };
        // They come first, as the likelier cause.
        failures.splice(..0, seen.game_errors);
        file.tests.push(TestResult {
            full_name: step.full_name,
            verdict,
            failures,
            output: seen.output.lines,
            duration: step.duration,
            route,
        });
    }
    for (file, left_waiting) in files.iter_mut().zip(left_waiting) {
        file.warnings.extend(left_waiting.warning(&reader.locator));
    }
    files
}

/// For each step, whether it is a shared one and the next test was blocked.
fn steps_that_block(steps: &[Step]) -> Vec<bool> {
    let (mut blocks, mut is_next_blocked) = (vec![false; steps.len()], false);
    for (step, blocks) in steps.iter().zip(&mut blocks).rev() {
        if step.is_shared {
            *blocks = is_next_blocked;
        } else {
            is_next_blocked = step.status == Status::Blocked;
        }
    }
    blocks
}
