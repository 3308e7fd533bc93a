//! `--formatters ndjson`: the events as one JSON object a line, for an editor or another program.
//!
//! `docs/reports.md` is the format's contract. Raise `VERSION` if a field is removed or changes its meaning.
//!
//! A command may hold many runs, as with `--watch`, or none, if it cannot start. So the stream belongs to the process,
//! like the standard output that it is written to. Once it is open, nothing else may be printed there.

use std::fmt::Write as _;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use super::files;
use crate::config::{Formatter, Problem, Report};
use crate::event::{Event, FinishedTest, Summary};

const VERSION: u32 = 1;

static IS_OPEN: AtomicBool = AtomicBool::new(false);

/// The lines that are not a run's [`Event`]s.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Line<'a> {
    Stream {
        version: u32,
        perilune: &'a str,
    },
    TestFinished(FinishedTest<'a>),
    PackageStarted {
        name: &'a str,
    },
    WorkspaceFinished(&'a Summary),
    /// Watch mode has nothing to do until the next save.
    Waiting,
    Changed {
        file: &'a str,
    },
    Error {
        message: &'a str,
        hint: &'a str,
    },
    Exit {
        code: i32,
    },
}

/// Also for a silent run: the program that reads the stream did not ask for silence.
pub fn open_if_wanted(report: &Report) {
    if report.formatters.contains(&Formatter::Ndjson) && !IS_OPEN.swap(true, Ordering::Relaxed) {
        write(&Line::Stream { version: VERSION, perilune: env!("CARGO_PKG_VERSION") });
    }
}

pub fn is_open() -> bool {
    IS_OPEN.load(Ordering::Relaxed)
}

/// An error if the stream is open, and another report would go to standard output too.
pub fn check_alone(report: &Report) -> Result<(), Problem> {
    let prints_json = report.formatters.contains(&Formatter::Json);
    if is_open() && (prints_json || report.files().any(|(_, path)| files::is_standard_output(path))) {
        let hint = "write the other report to a file; --outputFile does that for Jest's JSON";
        return Err(Problem::new("ndjson needs standard output to itself, but another report goes there too", hint));
    }
    Ok(())
}

/// Does nothing unless the stream is open.
pub fn write(line: &Line) {
    if is_open() {
        print(&encode(line));
    }
}

/// Does nothing unless the stream is open.
pub fn write_event(event: &Event) {
    if !is_open() {
        return;
    }
    match event {
        Event::Counted(_) => {}
        Event::File(file) => {
            let tests = file.finished_tests().into_iter().map(|test| encode(&Line::TestFinished(test)));
            print(&String::from_iter(tests.chain([encode(event)])));
        }
        _ => print(&encode(event)),
    }
}

/// A test's text arrives whole, but a few characters are escaped that JSON would allow: those that a terminal obeys
/// or that some readers take for the end of a line, and the `##` with which a CI system's commands begin.
fn encode(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("an event holds nothing that JSON cannot");
    let mut line = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if character.is_control()
            || matches!(character, '\u{2028}' | '\u{2029}')
            || character == '#' && line.ends_with('#')
        {
            _ = write!(line, "\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line + "\n"
}

/// A reader that has gone away changes nothing about the run.
fn print(lines: &str) {
    let mut output = std::io::stdout().lock();
    _ = output.write_all(lines.as_bytes()).and_then(|()| output.flush());
}
