//! Reading the warning that the Promise library prints for a rejection that nothing handled.
//!
//! A promise catches the errors of its functions, and so does an `async` function of roblox-ts. This warning is then
//! the only sign that one was never dealt with.

use std::sync::LazyLock;

use regex::Regex;

const START: &str = "Unhandled Promise rejection:";
/// The library's heading for an error that it caught. A plain call of `reject` has none.
const RAISED: &str = "-- Promise.Error(ExecutionError) --";
/// If the error passed through other promises, the last of these comes before the error itself.
const CHAINED: &str = "which encountered an error:";
const CREATED: &str = "Promise created at:";

/// A line of a traceback.
static FRAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[^:\n]+:[0-9]+( function \S+)?$").expect("it is a valid pattern"));

pub struct Rejection {
    /// The reason, and then the traceback of the code that raised it.
    pub text: String,
    /// Whether the reason is an error that was raised.
    pub was_raised: bool,
}

impl Rejection {
    pub fn read(warning: &[u8]) -> Option<Self> {
        let whole = crate::event::decode(warning.strip_prefix(START.as_bytes())?);
        let reason = whole.trim_start();
        let Some(error) = reason.strip_prefix(RAISED) else {
            return Some(Self { text: reason.into(), was_raised: false });
        };
        let error = error.rsplit_once(CHAINED).map_or(error, |(_, first)| first);
        let error = error.split_once(CREATED).map_or(error, |(error, _)| error);
        Some(Self { text: error.trim_start().into(), was_raised: true })
    }

    /// The message and the traceback. The message has at least `length` bytes, whatever its lines look like.
    pub fn split(&self, length: usize) -> (&str, &str) {
        let first_frame = FRAME.find_at(&self.text, length).map_or(self.text.len(), |frame| frame.start());
        let (message, traceback) = self.text.split_at(first_frame);
        (&message[..message.trim_end().len().max(length)], traceback)
    }
}
