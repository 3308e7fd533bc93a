//! The report for a program that reads text: what went wrong and where, with no colour and no code.

use std::fmt::Write;

use super::failure;
use super::style::{outcome_word, plain_line, plain_text};
use crate::event::{Event, Failure, FileResult, Printed, Verdict};

/// Only this many last lines of a test's output are shown, unless the report is verbose.
const MAX_PRINTED_LINES: usize = 10;

pub fn render(event: &Event, is_verbose: bool) -> String {
    let lines = |notes: &[String]| notes.iter().map(|note| plain_line(note) + "\n").collect::<String>();
    match event {
        Event::Started { notes, .. } => lines(notes),
        Event::File(result) => file(result, is_verbose),
        Event::Covered(table) => anstream::adapter::strip_str(table).to_string(),
        Event::Finished(summary) => {
            let seed = if summary.counts.failed > 0 { format!("seed {}\n", summary.seed) } else { String::new() };
            let (word, seconds) = (outcome_word(summary.outcome).1, summary.duration.as_secs_f64());
            format!("{}{seed}{word}  {} ({seconds:.2}s)\n", lines(&summary.notes), summary.counts)
        }
        _ => String::new(),
    }
}

fn file(file: &FileResult, is_verbose: bool) -> String {
    let (mut text, path) = (String::new(), plain_line(&file.path));
    let place = |failure: Option<&Failure>| {
        failure.and_then(|failure| failure.location.as_ref()).map_or_else(|| path.clone(), failure::place)
    };
    for test in &file.tests {
        let name = plain_line(&test.full_name);
        match &test.verdict {
            Verdict::Passed | Verdict::Skipped if !is_verbose => continue,
            Verdict::Passed => _ = writeln!(text, "PASS {name}"),
            Verdict::Skipped => _ = writeln!(text, "SKIP {name}"),
            Verdict::Failed => _ = writeln!(text, "FAIL {} {name}", place(test.failures.first())),
            Verdict::NotRun(gap) => _ = writeln!(text, "NOT RUN {name}\n  {}", failure::gap(gap)),
        }
        test.failures.iter().for_each(|failure| indent(&mut text, &failure::text(failure)));
        output(&mut text, &test.output, is_verbose);
    }
    for warning in &file.warnings {
        _ = writeln!(text, "WARN {}", place(Some(warning)));
        indent(&mut text, &failure::text(warning));
    }
    if (is_verbose || file.has_failed()) && !file.output.is_empty() {
        _ = writeln!(text, "LOAD {path}");
        output(&mut text, &file.output, is_verbose);
    }
    text
}

fn indent(text: &mut String, block: &str) {
    block.lines().filter(|line| !line.is_empty()).for_each(|line| _ = writeln!(text, "  {line}"));
}

fn output(text: &mut String, output: &[Printed], is_verbose: bool) {
    let hidden = if is_verbose { 0 } else { output.len().saturating_sub(MAX_PRINTED_LINES) };
    if hidden > 0 {
        _ = writeln!(text, "  {hidden} earlier lines are left out");
    }
    output[hidden..].iter().for_each(|printed| indent(text, &format!("printed: {}", plain_text(&printed.text))));
}
