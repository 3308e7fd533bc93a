//! `perilune play`.

use std::io::Write;
use std::time::Instant;

use clap::Args;

use crate::cli::exit::Exit;
use crate::cli::flags::game::{GameFlags, seconds};
use crate::config::{Problem, ProjectChoice, Seconds};
use crate::lanes::sim::play::Request;
use crate::report::Terminal;
use crate::{plan, run};

const EXAMPLES: &str = "\
Examples:
  perilune play                             one player, for 30 virtual seconds
  perilune play --players 8 --seconds 300   a fuller server, for longer";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("rojo_project", |arg| arg.help("The Rojo project to load [default: default.project.json]")))]
#[command(mut_arg("test_timeout", |arg| arg.help("Real seconds that the boot, a join or ten seconds of play may take [default: 30]")))]
pub struct Play {
    /// How many players join
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(..=1000))]
    players: u16,

    /// How many virtual seconds they stay
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    seconds: Seconds,

    #[command(flatten)]
    game: GameFlags,

    /// Show what the game printed
    #[arg(short, long)]
    verbose: bool,
}

impl Play {
    pub fn run(self) -> Result<Exit, Problem> {
        let started = Instant::now();
        let current = crate::cli::current_folder()?;
        let mut settings = self.game.settings(&current)?;
        // The project that mounts most specs is seldom the one that ships.
        let default = settings.root.join("default.project.json");
        if settings.rojo_project == ProjectChoice::Automatic && settings.place.is_none() && default.is_file() {
            settings.rojo_project = ProjectChoice::File(default);
        }
        let plan = plan::for_play(&settings)?;
        if !plan.template.has_game {
            return Err(Problem::new(
                "there is no game to play",
                "run this in a Rojo project, or give --rojo-project or --place",
            ));
        }
        let request = Request { players: self.players.into(), seconds: self.seconds.0.as_secs_f64() };
        Ok(match run::play(&settings, &plan, request) {
            Ok(play) => {
                let report = Terminal::new(self.verbose).render_play(&play, started.elapsed());
                _ = anstream::stdout().write_all(report.as_bytes());
                play.outcome().into()
            }
            Err(cause) => crate::cli::crashed(&cause),
        })
    }
}
