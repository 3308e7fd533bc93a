//! Putting an engine's results together with those that only the simulator has.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::{Files, tests};
use crate::event::{Disagreement, FileResult, MetGap, Snapshots, TestResult, Verdict, VerdictKind};

/// The engine's verdicts are final. Of the simulator's, those that `is_kept` accepts are kept too.
pub fn combine(simulated: Files, mut real: Files, is_kept: impl Fn(&TestResult) -> bool) -> Files {
    for (spec, earlier) in simulated {
        if let Some((_, file)) = real.iter_mut().find(|(other, _)| *other == spec) {
            combine_file(earlier, file, &is_kept);
        }
    }
    real
}

fn combine_file(earlier: FileResult, file: &mut FileResult, is_kept: impl Fn(&TestResult) -> bool) {
    let order: FxHashMap<_, _> = earlier.tests.iter().zip(0..).map(|(test, at)| (test.full_name.clone(), at)).collect();
    let decided: FxHashSet<_> = file.tests.iter().map(|test| test.full_name.clone()).collect();
    let kept =
        Vec::from_iter(earlier.tests.into_iter().filter(|test| is_kept(test) && !decided.contains(&test.full_name)));
    if kept.is_empty() {
        return;
    }

    // A test's snapshots come from the lane that gave its verdict.
    if let Some(simulated) = earlier.snapshots {
        let kept_names: FxHashSet<_> = kept.iter().map(|test| &test.full_name).collect();
        let snapshots = file.snapshots.get_or_insert(Snapshots { stored: simulated.stored, ..Snapshots::default() });
        snapshots.taken.retain(|taken| !kept_names.contains(&taken.full_name));
        snapshots.taken.extend(simulated.taken.into_iter().filter(|taken| kept_names.contains(&taken.full_name)));
        snapshots.tests.extend(simulated.tests);
    }
    file.tests.extend(kept);
    file.tests.sort_by_key(|test| order.get(&test.full_name).copied().unwrap_or(usize::MAX));
}

/// The tests that did not pass in the simulator, and that the engine never declared. A spec may make up its
/// tests' names as it runs. So if the engine has as many new names as missing ones, no test counts as unanswered.
pub fn unanswered(simulated: &Files, real: &Files, shared_steps: &[String]) -> FxHashSet<String> {
    let names = |files| FxHashSet::from_iter(tests(files).map(|test| &test.full_name));
    let (here, mut there) = (names(simulated), names(real));
    let new_names = there.difference(&here).count();
    if !there.is_empty() {
        there.extend(shared_steps);
    }
    let lacking = tests(simulated).filter(|test| !test.route.is_sim_only && !there.contains(&test.full_name));
    let lacking: Vec<_> = lacking.collect();
    let is_renamed = FxHashSet::from_iter(lacking.iter().map(|test| &test.full_name)).len() <= new_names;
    let in_doubt = lacking.iter().filter(|test| matches!(test.verdict, Verdict::Failed | Verdict::NotRun(_)));
    in_doubt.filter(|_| !is_renamed).map(|test| test.full_name.clone()).collect()
}

/// For files that had to have an engine's verdict and got none. Their passes become "not run", and their failures stay.
pub fn withhold_passes(files: &mut Files, needed: &str) {
    for (_, file) in files {
        file.snapshots = None;
        let is_simulated = |test: &&mut TestResult| !test.route.is_sim_only && test.route.engine_run.is_none();
        for test in file.tests.iter_mut().filter(is_simulated).filter(|test| test.verdict == Verdict::Passed) {
            test.verdict = Verdict::NotRun(MetGap::lacking(needed));
        }
    }
}

/// A test that the simulator could not run disagrees with nothing.
pub fn disagreements(simulated: &Files, real: &Files, lane: &str, has_used_controls: bool) -> Vec<Disagreement> {
    let verdicts_by_name = |files| {
        let mut verdicts = IndexMap::<&str, Vec<_>>::new();
        for test in tests(files).filter(|test| !test.route.is_sim_only) {
            verdicts.entry(&*test.full_name).or_default().push(test.verdict.kind());
        }
        verdicts
    };
    let (simulated, real) = (verdicts_by_name(simulated), verdicts_by_name(real));
    let is_partial = simulated.values().flatten().any(|verdict| *verdict == VerdictKind::NotRun);
    let names: IndexSet<_> = simulated.keys().chain(real.keys()).collect();
    let compare = |name: &&str| match (simulated.get(name), real.get(name)) {
        (here, there) if here == there => None,
        (Some(here), _) if here.contains(&VerdictKind::NotRun) => None,
        (None, _) if is_partial => None,
        (_, None) if has_used_controls => None,
        (here, there) => Some(Disagreement {
            name: name.to_string(),
            lane: lane.into(),
            in_simulator: here.cloned().unwrap_or_default(),
            in_engine: there.cloned().unwrap_or_default(),
        }),
    };
    names.into_iter().filter_map(compare).collect()
}
