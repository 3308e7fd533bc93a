//! `perilune doctor`.

use std::io::Write;
use std::time::Instant;

use clap::Args;

use super::engine::EngineFlags;
use super::exit::Exit;
use super::game::GameFlags;
use super::interrupt::cancel_on_interrupt;
use crate::cancellation::Cancellation;
use crate::config::{Problem, Settings};
use crate::plan::{self, Filter};
use crate::report::{Terminal, plain_text};
use crate::run::doctor::{Health, examine};
use crate::run::{self, probe};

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
        let current = super::current_folder()?;
        let mut settings = self.game.settings(&current)?;
        self.engines.apply(&mut settings);
        let findings = examine(&settings, &cancellation);
        findings.iter().for_each(|(subject, health)| show(subject, health));
        let is_ill = findings.iter().any(|(_, health)| matches!(health, Health::Bad(_)));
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
    let plan = plan::make(&settings, &Filter::new(&[], &settings.root, &settings.root))?;
    let mut terminal = Terminal::new(true);
    _ = writeln!(anstream::stdout(), "\nWhat perilune assumes of {}:", lane.name());
    let mut emit = |event| _ = anstream::stdout().write_all(terminal.render(&event).as_bytes());
    Ok(run::run(&settings, &plan, Some(&*lane), false, Instant::now(), cancellation, &mut emit).into())
}
