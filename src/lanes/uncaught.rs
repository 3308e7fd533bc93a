//! The rules for an error that nothing caught, which the simulator and the real engines share.
//!
//! | The error | Fails a test |
//! |---|---|
//! | A failed assertion, on any thread | Always |
//! | In the handler of a remote | Always |
//! | In one of the game's own scripts | Unless `tolerate` names that script |
//! | In any other thread that a test started | In a strict dialect |
//!
//! An error that rejects a promise counts as uncaught if nothing handles that rejection.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::error_text;
use super::locate::Locator;
use super::rejections::Rejection;
use crate::config::{BackgroundErrors, Settings};
use crate::event::{Comparison, Failure, Location, RaisedIn};

pub const STRICT_DIALECTS: [&str; 4] = ["table", "lutest", "lute", "script"];

/// A script with no file goes by its full name, which may have its player's in it.
pub static PLAYER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.Player[0-9]+\.").expect("it is a valid pattern"));

/// Whether an error in a thread that a test started fails the test.
pub fn is_strict(settings: &Settings, dialect: Option<&str>) -> bool {
    dialect.is_some_and(|dialect| STRICT_DIALECTS.contains(&dialect))
        || settings.background_errors == BackgroundErrors::Fail
}

/// Records in a failure where it was raised, and gives it a hint that says so.
pub fn note_where_raised(failure: &mut Failure, raised_in: RaisedIn) {
    let raised_in = if error_text::is_from_test_service(&failure.message) { RaisedIn::TestService } else { raised_in };
    failure.raised_in = Some(raised_in);
    let place = match raised_in {
        RaisedIn::Background => "a background thread",
        RaisedIn::Game => "one of the game's scripts",
        RaisedIn::RemoteHandler => "the handler of a remote",
        RaisedIn::TestService => return,
    };
    failure.hints.push(format!("this was raised in {place}, with nothing to catch it"));
}

/// Whether `tolerate` names the script that raised an error or waits, or the one in which its thread began.
pub fn is_tolerated(settings: &Settings, failure: &Failure, innermost: Option<&Location>) -> bool {
    let blamed = failure.location.iter().chain(innermost).map(|location| &location.file);
    blamed.chain(failure.frames.last().map(|frame| &frame.file)).any(|file| settings.tolerate.matches(file))
}

pub fn hint_to_tolerate(failure: &Failure) -> Option<String> {
    // The setting holds globs, and has to cover every player's copy of a script.
    let file = globset::escape(&failure.location.as_ref()?.file);
    let file = PLAYER.replace(&file, ".*.");
    Some(format!("if it is harmless, add tolerate = [{file:?}] to perilune.toml"))
}

/// The threads that one file's tests left waiting.
#[derive(Default)]
pub struct LeftWaiting {
    /// The full name of the first test to leave one, and that thread's traceback.
    first: Option<(String, String)>,
    count: usize,
}

impl LeftWaiting {
    /// Only the test's own threads count, which have a line of a spec in their traceback. The code that it tests may
    /// well leave a timer running.
    pub fn add(&mut self, locator: &Locator, full_name: &str, traceback: &str) {
        let mut files = traceback.lines().filter_map(|frame| locator.position(frame)?.script.file.clone());
        if files.any(|file| locator.plan.specs.iter().any(|spec| spec.file.as_ref() == Some(&file))) {
            self.first.get_or_insert_with(|| (full_name.into(), traceback.into()));
            self.count += 1;
        }
    }

    pub fn warning(&self, locator: &Locator) -> Option<Failure> {
        let (name, traceback) = self.first.as_ref()?;
        let others = match self.count - 1 {
            0 => String::new(),
            1 => ". So was 1 more".into(),
            more => format!(". So were {more} more"),
        };
        Some(Failure {
            message: format!("a thread or timer that \"{name}\" started was still waiting when the file ended{others}"),
            hints: vec!["the rest of its code never ran; wait for it in the test, or stop it with task.cancel".into()],
            ..locator.failure("", traceback)
        })
    }
}

/// The messages that the matchers of one world have raised, caught or not, each with the values that it compared.
///
/// Luau's errors are plain values, which libraries catch, wrap in more text, and raise again. So an error is known to
/// be a failed assertion by having one of these messages in it.
#[derive(Default)]
pub struct Assertions(IndexMap<String, Option<Comparison>>);

impl Assertions {
    pub fn note(&mut self, message: String, comparison: Option<Comparison>) {
        if !message.is_empty() {
            self.0.insert(message, comparison);
        }
    }

    fn find(&self, error: &str) -> Option<&Option<Comparison>> {
        self.0.iter().rev().find(|(message, _)| error.contains(*message)).map(|(_, comparison)| comparison)
    }

    pub fn comparison_in(&self, error: &str) -> Option<Comparison> {
        self.find(error)?.clone()
    }

    /// A project's own copy of a framework notes nothing, but its matchers show in the traceback.
    pub fn includes(&self, settings: &Settings, error: &str, traceback: &str) -> bool {
        let is_in_matcher = |frame: &str| {
            let mut names = frame.split(['.', '/', ':']);
            (frame.starts_with("@perilune/") || !settings.builtin_frameworks)
                && names.any(|name| name.eq_ignore_ascii_case("expect") || name.eq_ignore_ascii_case("expectation"))
        };
        self.find(error).is_some() || traceback.lines().any(is_in_matcher)
    }

    /// The message and the traceback of the error or failed assertion, if a warning tells of one that no promise
    /// handled.
    pub fn unhandled_in(&self, warning: &[u8]) -> Option<(String, String)> {
        let rejection = Rejection::read(warning)?;
        // Jest's matchers raise tables, which the library passes on like any other reason.
        let end_of_assertion = self.0.keys().filter_map(|it| Some(rejection.text.find(it)? + it.len())).max();
        let (message, traceback) = rejection.split(end_of_assertion.unwrap_or(0));
        (rejection.was_raised || end_of_assertion.is_some()).then(|| (message.into(), traceback.into()))
    }
}
