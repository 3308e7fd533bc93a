//! How much of a flood of output or errors one step keeps for the report.

use crate::event::{Failure, Printed};

const MAX_OUTPUT_MEGABYTES: usize = 4;
const MAX_ERRORS: usize = 100;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

/// A step's output, up to the limit.
#[derive(Default)]
pub struct Output {
    pub lines: Vec<Printed>,
    bytes: usize,
}

impl Output {
    pub fn push(&mut self, is_warning: bool, text: &[u8]) {
        let Some(room) = (MAX_OUTPUT_MEGABYTES << 20).checked_sub(self.bytes) else { return };
        self.lines.push(Printed { is_warning, text: text[..text.len().min(room)].to_vec() });
        // With its line break, so that empty lines count too.
        self.bytes += text.len() + 1;
        if text.len() >= room {
            let note = format!("[output past {MAX_OUTPUT_MEGABYTES} MB is left out]");
            self.lines.push(Printed { is_warning: true, text: note.into_bytes() });
        }
    }
}

/// `locate` gets the message, which is cut if it is very long.
pub fn locate_cut(message: &str, locate: impl FnOnce(&str) -> Failure) -> Failure {
    let mut failure = locate(&message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)]);
    if message.len() > MAX_MESSAGE_BYTES {
        failure.hints.push(format!("the message past its first {} KB is left out", MAX_MESSAGE_BYTES >> 10));
    }
    failure
}

/// Each client runs the same scripts, so an error that the list has already is left out.
pub fn push_error(errors: &mut Vec<Failure>, locate: impl FnOnce() -> Failure) {
    if errors.len() == MAX_ERRORS {
        return;
    }
    let mut failure = locate();
    if errors.len() + 1 == MAX_ERRORS {
        failure.hints.push(format!("errors past the first {MAX_ERRORS} are left out"));
    }
    if !errors.iter().any(|earlier| earlier.identity() == failure.identity()) {
        errors.push(failure);
    }
}
