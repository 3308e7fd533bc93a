//! `perilune list`.

use std::io::Write;
use std::time::Instant;

use clap::Args;

use super::exit::Exit;
use super::game::GameFlags;
use super::interrupt::cancel_on_interrupt;
use super::selection::SelectionFlags;
use crate::config::Problem;
use crate::event::{Event, Outcome};
use crate::report::{Listing, plain_line};
use crate::run;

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
        let current = super::current_folder()?;
        let mut settings = self.game.settings(&current)?;
        self.selection.prepare_to_list(&mut settings);
        run::build(&settings, Instant::now(), &Default::default())?;
        let (plan, selected) = self.selection.plan(&mut settings, &current)?;

        let (mut listing, mut notes) = (Listing::new(self.todo), Vec::new());
        let cancellation = cancel_on_interrupt();
        let outcome =
            run::run(&settings, &plan, None, selected.is_filtered, Instant::now(), &cancellation, &mut |event| {
                if let Event::File(file) = event {
                    listing.add(&file);
                } else if let Event::Finished(summary) = event {
                    notes = summary.notes;
                }
            });
        let text = if self.json { &listing.json() } else { &listing.lines };
        _ = std::io::stdout().write_all(text.as_bytes());
        _ = std::io::stderr().write_all(listing.problems.as_bytes());
        if selected.is_part && listing.problems.is_empty() && matches!(outcome, Outcome::Incomplete { .. }) {
            return Ok(Exit::Success);
        }
        notes.iter().for_each(|note| _ = writeln!(std::io::stderr(), "{}", plain_line(note)));
        Ok(outcome.into())
    }
}
