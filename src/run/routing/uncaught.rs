//! Errors that nothing caught in an engine.
//!
//! An error in a remote's handler or in one of the game's scripts fails a test, while an error in another thread may be
//! only a warning. Roblox does not say which kind an error is. So an error that the simulator also met counts as it did
//! there. Any other error fails the test, unless it is known to come from a test's own thread, or is tolerated.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::Files;
use crate::config::Settings;
use crate::event::{Declaration, Failure, TestResult, Verdict};
use crate::lanes::error_text;
use crate::lanes::roblox::Uncaught;
use crate::lanes::uncaught::{hint_to_tolerate, is_tolerated};

#[derive(Default)]
pub struct Placed {
    pub has_failure: bool,
    /// Whether an error failed a file outside its tests.
    pub has_file_failure: bool,
}

/// The file and line of a thread's outermost frame.
type Start = Option<(String, u32)>;

fn start(failure: &Failure) -> Start {
    failure.frames.last().map(|frame| (frame.file.clone(), frame.line))
}

/// The simulator's warnings. A function may raise the same message for a handler and for another caller.
#[derive(Default)]
pub struct Warned(FxHashMap<String, FxHashSet<Start>>);

impl Warned {
    pub fn in_all<'a>(jobs: impl Iterator<Item = &'a Files>) -> Self {
        let mut warned = Self::default();
        for warning in jobs.flatten().flat_map(|(_, file)| &file.warnings) {
            warned.0.entry(warning.message.clone()).or_default().insert(start(warning));
        }
        warned
    }

    fn has(&self, failure: &Failure) -> bool {
        match start(failure) {
            // The simulator shows a failed `require` as its cause, which Roblox leaves out.
            start @ Some(_) if error_text::is_load_failure(&failure.message) => {
                self.0.values().any(|it| it.contains(&start))
            }
            start @ Some(_) => self.0.get(&failure.message).is_some_and(|starts| starts.contains(&start)),
            // Roblox gives no traceback with what `TestService` reports.
            None => self.0.contains_key(&failure.message),
        }
    }
}

fn declaration_in(files: &Files, spec: usize, full_name: &str) -> Declaration {
    let mut tests = files.iter().filter(|(other, _)| *other == spec).flat_map(|(_, file)| &file.tests);
    tests.find(|test| test.full_name == full_name).map(|test| test.declaration.clone()).unwrap_or_default()
}

/// Adds each of the engine's `uncaught` errors to its results in `real`: as a warning, or as a failure of some test.
pub fn place(
    settings: &Settings,
    simulated: &Files,
    warned: &Warned,
    real: &mut Files,
    uncaught: Vec<Uncaught>,
) -> Placed {
    let mut failed_by = FxHashMap::<_, Vec<_>>::default();
    for (spec, file) in simulated {
        for test in file.tests.iter().filter(|test| test.route.has_background_error && !test.route.is_sim_only) {
            test.failures
                .iter()
                .for_each(|it| failed_by.entry(&it.message).or_default().push((*spec, &test.full_name)));
        }
    }
    let (mut seen, mut placed) = (FxHashSet::default(), Placed::default());
    for Uncaught { spec, full_name, declaration, mut failure, may_be_the_games } in uncaught {
        let owners = failed_by.get(&failure.message).map_or(&[][..], Vec::as_slice);
        let is_warning =
            owners.is_empty() && (!may_be_the_games || warned.has(&failure) || is_tolerated(settings, &failure, None));
        let key = |(spec, name): (usize, &String)| (spec, name.clone(), failure.message.clone(), is_warning);
        // It may have come after the end of the test that set it off.
        let running = (spec, &full_name);
        let earlier = owners.iter().copied().find(|&it| !owners.contains(&running) && !seen.contains(&key(it)));
        let (is_running, (spec, full_name)) = (earlier.is_none(), earlier.unwrap_or(running));
        let file = real.iter_mut().find(|(other, _)| *other == spec);
        let Some((_, file)) = file.filter(|_| seen.insert(key((spec, full_name)))) else { continue };
        if is_warning {
            file.warnings.push(failure);
            continue;
        } else if owners.is_empty() {
            failure.hints.push("Roblox does not say what set it off, so that may have been an earlier test".into());
            failure.hints.extend(hint_to_tolerate(&failure));
        }
        placed.has_failure = true;
        match file.tests.iter_mut().find(|test| test.full_name == *full_name) {
            Some(test) => {
                test.verdict = Verdict::Failed;
                test.failures.push(failure);
            }
            None => {
                placed.has_file_failure = true;
                let declaration = if is_running { declaration } else { declaration_in(simulated, spec, full_name) };
                file.tests.push(TestResult { declaration, ..TestResult::failed(full_name.clone(), failure) });
            }
        }
    }
    placed
}
