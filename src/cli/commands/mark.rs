//! `perilune mark-test-universe`.

use std::io::Write;

use clap::Args;

use crate::cancellation::Cancellation;
use crate::cli::exit::Exit;
use crate::cli::flags::engine::CloudFlags;
use crate::config::{self, Backend, Problem, Settings};
use crate::lanes::roblox::Stop;
use crate::lanes::roblox::cloud::OpenCloud;
use crate::report::plain_text;
use crate::run;

#[derive(Args)]
pub struct Mark {
    #[command(flatten)]
    cloud: CloudFlags,
}

impl Mark {
    pub fn run(self) -> Result<Exit, Problem> {
        let current = crate::cli::current_folder()?;
        let mut settings = Settings { backend: Backend::OpenCloud, ..Settings::load(&config::find_root(&current))? };
        self.cloud.apply(&mut settings);
        match confirm_and_mark(&run::open_cloud(&settings)??) {
            Ok(()) => Ok(Exit::Success),
            Err(Stop::Refused(problem)) => Err(problem),
            Err(Stop::Cancelled) => Ok(Exit::Cancelled),
            Err(Stop::Broke(problem)) => {
                crate::cli::refuse(&problem);
                Ok(Exit::LaneBroke)
            }
        }
    }
}

fn confirm_and_mark(cloud: &OpenCloud) -> Result<(), Stop> {
    // Nothing needs tidying, so Ctrl-C may simply end the process.
    let (never, mut stdout) = (Cancellation::default(), anstream::stdout());
    let name = plain_text(cloud.experience_name(&never)?);
    _ = writeln!(stdout, "Universe {} is \"{name}\".", cloud.account.universe);
    _ = writeln!(stdout, "Once it is marked, specs and the game's code can change and delete its data stores.");
    _ = write!(stdout, "If no real player's data is there, type yes: ").and_then(|()| stdout.flush());
    let mut answer = String::new();
    if std::io::stdin().read_line(&mut answer).is_err() || !answer.trim().eq_ignore_ascii_case("yes") {
        return Err(Stop::Refused(Problem::refusal("nothing was marked", "answer yes to mark it")));
    }
    cloud.mark_for_tests(&never)?;
    _ = writeln!(stdout, "\"{name}\" is marked for tests.");
    Ok(())
}
