//! `perilune doctor`.

use std::io::Write;

use clap::Args;

use crate::cancellation::Cancellation;
use crate::cli::exit::Exit;
use crate::cli::flags::engine::EngineFlags;
use crate::cli::flags::game::GameFlags;
use crate::cli::interrupt::cancel_on_interrupt;
use crate::config::{Problem, Settings};
use crate::event::Event;
use crate::report::{Terminal, plain_text};
use crate::run::doctor::{Health, examine};
use crate::run::{EngineChoice, Request, Session, probe};

#[derive(Args)]
pub struct Doctor {
    /// Also check what perilune assumes of the real engine, by running a few specs there
    #[arg(long)]
    engine: bool,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    engines: EngineFlags,
}

impl Doctor {
    pub fn run(self) -> Result<Exit, Problem> {
        let cancellation = cancel_on_interrupt();
        let current = crate::cli::current_folder()?;
        let mut settings = self.game.settings(&current)?;
        self.engines.apply(&mut settings);
        let checks = examine(&settings, &cancellation);
        checks.iter().for_each(|(subject, health)| show(subject, health));
        let is_ill = checks.iter().any(|(_, health)| matches!(health, Health::Bad(_)));
        Ok(match if self.engine { check_engine(&settings, &cancellation)? } else { Exit::Success } {
            Exit::Success if is_ill => Exit::Failed,
            exit => exit,
        })
    }
}

fn show(subject: &str, health: &Health) {
    let (mark, text) = match health {
        Health::Good(text) => ("ok", text.clone()),
        Health::Absent(problem) => ("-", format!("{}\nto use it: {}", problem.message, problem.hint)),
        Health::Bad(problem) => ("PROBLEM", format!("{}\nfix: {}", problem.message, problem.hint)),
    };
    let lead = format!("{mark:8} {subject:8} ");
    let text = plain_text(&text).replace('\n', &format!("\n{}", " ".repeat(lead.len())));
    _ = writeln!(anstream::stdout(), "{lead}{text}");
}

fn check_engine(settings: &Settings, cancellation: &Cancellation) -> Result<Exit, Problem> {
    let lane = probe::lane(settings)?;
    let folder = tempfile::tempdir().map_err(|error| Problem::unreadable(&std::env::temp_dir(), error))?;
    let settings = probe::write(folder.path(), &*lane)?;
    let heading = format!("\nWhat perilune assumes of {}:", lane.name());
    let mut session =
        Session::new(Request { engine: EngineChoice::This(lane), ..Request::new(settings) }, cancellation)?;
    let planned = session.plan()?;
    let mut terminal = Terminal::new(true);
    _ = writeln!(anstream::stdout(), "{heading}");
    let mut show = |event: &Event| _ = anstream::stdout().write_all(terminal.render(event).as_bytes());
    session.run(&planned, &mut show).map(Exit::from)
}
