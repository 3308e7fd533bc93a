//! `perilune list`.

use std::io::Write;

use clap::Args;

use crate::cli::exit::Exit;
use crate::cli::flags::game::GameFlags;
use crate::cli::flags::selection::SelectionFlags;
use crate::cli::interrupt::cancel_on_interrupt;
use crate::config::Problem;
use crate::event::{Event, Outcome};
use crate::report::{Listing, notes};
use crate::run::{Request, Session};

const EXAMPLES: &str = "\
Examples:
  perilune list                               every test's full name
  perilune list --todo                        the tests that are still to be written
  perilune list --json --affected-since main  what a branch would run, for a script";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct List {
    /// Print a JSON array of { name, file, todo }
    #[arg(long)]
    json: bool,

    /// Only the tests that are marked as still to be written
    #[arg(long)]
    todo: bool,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    selection: SelectionFlags,
}

impl List {
    pub fn run(self) -> Result<Exit, Problem> {
        let current = crate::cli::current_folder()?;
        let request = Request::to_list(self.game.settings(&current)?);
        let request = Request { selector: self.selection.selector(), current, ..request };
        let mut session = Session::new(request, &cancel_on_interrupt())?;
        let planned = session.plan()?;

        let (mut listing, mut notes) = (Listing::new(self.todo), String::new());
        let outcome = session.run(&planned, &mut |event| match event {
            Event::File(file) => listing.add(file),
            Event::Finished(summary) => notes = notes::text(&summary.notes),
            _ => {}
        })?;
        let text = if self.json { &listing.json() } else { &listing.lines };
        _ = std::io::stdout().write_all(text.as_bytes());
        _ = std::io::stderr().write_all(listing.problems.as_bytes());
        if planned.is_part && listing.problems.is_empty() && matches!(outcome, Outcome::Incomplete { .. }) {
            return Ok(Exit::Success);
        }
        _ = std::io::stderr().write_all(notes.as_bytes());
        Ok(outcome.into())
    }
}
