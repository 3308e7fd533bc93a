//! `perilune test`.

use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;
use std::time::Instant;

use clap::Args;

use super::coverage::CoverageFlags;
use super::engine::EngineFlags;
use super::exit::Exit;
use super::game::GameFlags;
use super::interrupt::cancel_on_interrupt;
use crate::config::{Problem, Settings};
use crate::event::Event;
use crate::plan::{self, Filter};
use crate::report::{Progress, Terminal};
use crate::{coverage, engine, run};

const EXAMPLES: &str = "\
Examples:
  perilune test                    every spec
  perilune test unit               all but the e2e specs
  perilune test src/Shop           the specs in a folder
  perilune test \"adds coins\" -v    tests with that in their name, listed one by one";

/// Run the project's specs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    /// `unit` or `e2e`, then paths, or parts of tests' full names
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    #[command(flatten)]
    game: GameFlags,

    /// Run under N seeds, counting up from --seed, and stop at the first that fails
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,

    /// How many spec files run at once [default: one for each core]
    #[arg(long, value_name = "N", env = "PERILUNE_WORKERS")]
    workers: Option<NonZeroUsize>,

    /// Replace snapshots that differ, and remove those that no test uses
    #[arg(short = 'u', long, visible_alias = "updateSnapshot")]
    update_snapshots: bool,

    /// Exit 0 even if some tests need the engine
    #[arg(long)]
    allow_not_run: bool,

    /// Exit 0 even if no test is found
    #[arg(long)]
    pass_with_no_tests: bool,

    /// List every test, with what it printed
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    engines: EngineFlags,

    #[command(flatten)]
    coverage: CoverageFlags,

    #[arg(skip)]
    audits: bool,
}

impl Test {
    pub fn audit(self) -> Result<Exit, Problem> {
        Self { audits: true, ..self }.run()
    }

    pub fn run(self) -> Result<Exit, Problem> {
        let started = Instant::now();
        std::thread::spawn(engine::warm_up);
        let cancellation = cancel_on_interrupt();
        let current = std::env::current_dir().map_err(|error| Problem::unreadable(".".as_ref(), error))?;
        let settings = self.settings(&current)?;
        let lane = run::choose_lane(&settings)?;
        let filter = Filter::new(&self.filters, &current, &settings.root);
        let plan = plan::build(&settings).and_then(|()| plan::make(&settings, &filter));

        let (mut terminal, mut progress) = (Terminal::new(self.verbose), Progress::default());
        let mut stdout = anstream::stdout();
        let mut emit = |event: &Event| {
            progress.update(event);
            let text = terminal.render(event);
            if !text.is_empty() {
                // A reader that has gone away, as `head` does, changes nothing about the run.
                progress.make_room(|| _ = stdout.write_all(text.as_bytes()));
            }
        };
        let plan = match plan {
            Err(problem) if problem.is_refusal => {
                return Ok(run::refuse(&settings, &problem, started, &mut emit).into());
            }
            plan => plan?,
        };
        let outcome = coverage::measure(&settings, &plan, &mut emit, |emit| {
            run::repeat(&settings, self.repeat, emit, |settings, emit| {
                run::run(settings, &plan, lane.as_deref(), !filter.is_empty(), started, &cancellation, emit)
            })
        })?;
        // The process is about to end, and freeing a large place would only delay that.
        std::mem::forget(plan);
        Ok(outcome.into())
    }

    fn settings(&self, current: &Path) -> Result<Settings, Problem> {
        let mut settings = self.game.settings(current)?;
        self.engines.apply(&mut settings);
        settings.audits = self.audits;
        settings.workers = self.workers.or(settings.workers);
        settings.updates_snapshots = self.update_snapshots;
        settings.allow_not_run |= self.allow_not_run;
        settings.pass_with_no_tests |= self.pass_with_no_tests;
        settings.ci = std::env::var("CI").is_ok_and(|value| !matches!(&*value.to_lowercase(), "" | "0" | "false"));
        self.coverage.apply(&mut settings.coverage, current)?;
        Ok(settings)
    }
}
