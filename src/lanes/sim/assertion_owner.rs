//! Which test a failed assertion belongs to, when that test did not start its thread.
//!
//! A test may hand a function to the game, or to a queue that an earlier test set going, which calls it later. The
//! assertion then belongs to the test inside which that function is written.

use super::host::Step;
use crate::lanes::locate::Locator;
use crate::lanes::outcome::Status;
use crate::vm::compile;

/// The position among `steps` of the test that holds a line of the traceback. Of several, it is the last to run.
pub fn of_assertion(locator: &Locator, steps: &[Step], traceback: &str) -> Option<usize> {
    traceback.lines().rev().filter_map(|frame| locator.position(frame)).find_map(|frame| {
        let tests = steps.iter().enumerate().filter(|(_, step)| matches!(step.status, Status::Passed | Status::Failed));
        let earlier = tests.filter_map(|(position, step)| {
            let (chunk, line) = step.written_at.as_ref()?;
            (chunk == frame.chunk && *line <= frame.line).then_some((*line, position))
        });
        let (first_line, position) = earlier.max()?;
        let lines = frame.script.source.split_inclusive('\n').take(frame.line as usize - 1);
        let before_frame: String = lines.skip(first_line as usize - 1).collect();
        (!has_whole_function(&before_frame)).then_some(position)
    })
}

/// Whether the function that begins on the first line of `code` also ends in it. Luau's own compiler decides.
fn has_whole_function(code: &str) -> bool {
    let first_line = code.lines().next().unwrap_or_default();
    let mut parameters = first_line.match_indices("function").filter_map(|(at, _)| Some(at + code[at..].find('(')?));
    parameters.any(|start| {
        let mut ends = code[start..].match_indices("end").map(|(at, word)| start + at + word.len());
        ends.any(|end| compile(format!("return function{}", &code[start..end]).as_bytes()).is_ok())
    })
}
