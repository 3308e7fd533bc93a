//! From the steps that ran and the world's journal to each test's verdict.
//!
//! This happens once the whole job is over, because a thread that a test started can still fail
//! it, or need the engine, while a later test runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;

use super::Stage;
use super::findings::{self, MAX_DROPS_SHOWN};
use super::host::{Recording, Status, Step};
use super::judge::Judge;
use crate::config::{BackgroundErrors, Settings};
use crate::engine::Scope;
use crate::event::{Failure, FileResult, Gap, Route, TestResult, Verdict};
use crate::plan::{Job, Kind};
use crate::stdlib::SpecEffects;

pub const STRICT_DIALECTS: [&str; 4] = ["table", "lutest", "lute", "script"];
/// How far a file's time may lag behind the system's clock.
const CLOCK_GRAIN: Duration = Duration::from_millis(20);

/// A result for each of the job's members.
pub fn judge(scope: &Scope, stage: &Stage, job: &Job, recording: Recording) -> Vec<FileResult> {
    let script_named = |chunk: &str| scope.script_named(chunk);
    let journal = scope.world.journal.borrow();
    let judge = Judge::new(stage, &script_named, &journal);

    let specs: Vec<_> = job.members.iter().map(|member| &stage.plan.specs[member.spec]).collect();
    let mut files: Vec<_> =
        specs.iter().map(|spec| FileResult { path: spec.shown_path.clone(), ..FileResult::default() }).collect();
    let mut loaded = scope.loaded_files();
    // A file that the run wrote itself would set off the next run, under `--watch`.
    let is_older = |file: &PathBuf| {
        file.metadata()
            .is_ok_and(|it| it.is_file() && it.modified().is_ok_and(|time| time + CLOCK_GRAIN < stage.started))
    };
    loaded.extend(scope.world.states.get::<SpecEffects>().take().files_read.into_iter().filter(is_older));
    let loaded = Arc::from(loaded);
    files.iter_mut().for_each(|file| file.loaded.clone_from(&loaded));
    files[0].tests.reserve(recording.steps.len());
    for (member, full_name) in recording.todo {
        files[member].todo.insert(full_name);
    }
    for (member, snapshots) in recording.snapshots {
        files[member].snapshots = Some(snapshots);
    }
    let findings = findings::read(&judge, &recording.steps);
    let blocks_tests = steps_that_block(&recording.steps);

    let mut lasting_gap = (specs[0].kind.is_e2e() && !scope.world.has_game())
        .then(|| Gap { member: "a Play session".into(), location: None });
    let (mut shared_never_fires, mut shared_dropped) = (Vec::new(), Vec::new());
    // Tests behind a hook or a file that steered depend on what it did.
    let mut is_steered = false;
    let last_test = recording.steps.iter().rposition(|step| !step.is_shared);
    for (position, (step, mut found)) in recording.steps.into_iter().zip(findings).enumerate() {
        let (file, dialect) = (&mut files[step.member], recording.dialects[step.member].as_deref());
        lasting_gap = lasting_gap.or(found.lasting_gap);
        if step.status == Status::Retried {
            continue;
        } else if step.is_shared {
            is_steered |= found.has_steered;
            shared_never_fires.extend(found.never_fires.iter().cloned());
            shared_dropped.append(&mut found.dropped);
        }

        let mut failures: Vec<_> = step.failures.iter().map(|failure| judge.failure(failure)).collect();
        let has_background_error =
            !found.errors.is_empty() && is_strict(stage.settings, dialect) || !found.handler_errors.is_empty();
        if is_strict(stage.settings, dialect) { &mut failures } else { &mut file.warnings }.append(&mut found.errors);
        failures.append(&mut found.handler_errors);
        file.warnings.append(&mut found.warnings);
        let has_failed = step.status == Status::Failed || !failures.is_empty();

        // A shared step that passed, or whose gap the tests behind it will report, has no result of its own.
        let has_untold_gap = found.gap.is_some()
            && step.status == Status::Passed
            && last_test.is_some_and(|last_test| last_test < position || lasting_gap.is_none());
        let gap = found.gap.or_else(|| lasting_gap.clone());
        if step.is_shared && !has_untold_gap && (!has_failed || blocks_tests[position] && lasting_gap.is_some()) {
            file.output.append(&mut found.output.lines);
            continue;
        }
        let is_unit = specs[step.member].kind == Kind::Unit && dialect.is_none_or(|dialect| dialect == "table");
        let awaits_engine = !found.never_fires.is_empty() || !shared_never_fires.is_empty();
        let route = Route {
            trip: None,
            must_stay: is_unit || is_steered || found.has_steered,
            awaits_engine,
            has_background_error,
        };
        let verdict = match (gap, step.status) {
            // After a gap, a skip may be only the spec's answer to the error that it caught.
            (None, Status::Skipped | Status::Blocked) => Verdict::Skipped,
            (Some(gap), _) if is_unit && !found.has_steered => {
                failures = vec![judge.gap_in_unit_spec(gap)];
                Verdict::Failed
            }
            (Some(gap), _) => {
                failures.clear();
                Verdict::NotRun(gap)
            }
            (None, _) if has_failed => {
                let silent = found.never_fires.iter().chain(&shared_never_fires);
                name_silent_events(&mut failures, silent.filter(|member| !found.requested.contains(*member)));
                if let Some(failure) = failures.first_mut() {
                    failure.hints.extend(found.dropped.iter().chain(&shared_dropped).take(MAX_DROPS_SHOWN).cloned());
                }
                Verdict::Failed
            }
            (None, _) => Verdict::Passed,
        };
        file.tests.push(TestResult {
            full_name: step.full_name,
            verdict,
            failures,
            output: found.output.lines,
            duration: step.duration,
            route,
        });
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

/// Whether an error in a thread that a test started fails the test.
pub fn is_strict(settings: &Settings, dialect: Option<&str>) -> bool {
    dialect.is_some_and(|dialect| STRICT_DIALECTS.contains(&dialect))
        || settings.background_errors == BackgroundErrors::Fail
}

fn name_silent_events<'a>(failures: &mut [Failure], members: impl Iterator<Item = &'a String>) {
    let members: IndexSet<&str> = members.map(String::as_str).collect();
    if let Some(failure) = failures.first_mut().filter(|_| !members.is_empty()) {
        let members = Vec::from_iter(members).join(", ");
        failure.hints.push(format!(
            "code here listens to {members}, which the simulator never fires by itself; this may pass in Roblox"
        ));
    }
}
