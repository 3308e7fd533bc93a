//! `--repeat`: one run under several seeds, of which the worst is reported.

use std::num::NonZeroU32;

use crate::config::Settings;
use crate::event::{Event, Note, Outcome};

/// Calls `run` with each seed from that of `settings` upwards, until one fails.
pub fn repeat(
    settings: &Settings,
    rounds: NonZeroU32,
    emit: &mut dyn FnMut(&Event),
    mut run: impl FnMut(&Settings, &mut dyn FnMut(Event)) -> Outcome,
) -> Outcome {
    if rounds.get() == 1 {
        return run(settings, &mut |event| emit(&event));
    }
    let (mut worst, mut report, mut tried, mut elapsed) = (Outcome::Passed, Vec::new(), 0, Default::default());
    while tried < rounds.get() && worst.severity() < Outcome::Refused.severity() {
        let (seed, mut held) = (settings.seed.wrapping_add(tried.into()), Vec::new());
        let outcome = run(&Settings { seed, ..settings.clone() }, &mut |event| match event {
            Event::Started { root, files, notes } if tried == 0 => {
                emit(&Event::Started { root, files: files.saturating_mul(rounds.get() as usize), notes });
            }
            Event::Started { .. } => {}
            Event::TestStarted { .. } | Event::Progressed(_) | Event::Counted(_) | Event::Covered(_) => emit(&event),
            Event::File(_) => held.push(event),
            Event::Finished(ref summary) => {
                elapsed = summary.duration;
                held.push(event);
            }
        });
        if tried == 0 || outcome.severity() > worst.severity() {
            (worst, report) = (outcome, held);
        }
        tried += 1;
    }
    for mut event in report {
        if let Event::Finished(summary) = &mut event {
            summary.duration = elapsed;
            summary.notes.push(Note::from(match worst {
                Outcome::Passed => format!("passed under {rounds} seeds, from {}", settings.seed),
                _ => format!("tried {tried} of {rounds} seeds; this is the report of seed {}", summary.seed),
            }));
        }
        emit(&event);
    }
    worst
}
