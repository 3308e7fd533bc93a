//! `perilune test` and `perilune audit`.

use std::path::Path;
use std::time::Instant;

use super::{watch, workspace};
use crate::cli::current_folder;
use crate::cli::exit::Exit;
use crate::cli::flags::test::TestFlags;
use crate::cli::interrupt::cancel_on_interrupt;
use crate::config::Problem;
use crate::config::workspace::Workspace;
use crate::run::{Request, Session};

pub const EXAMPLES: &str = "\
Examples:
  perilune test                    every spec
  perilune test unit               all but the e2e specs
  perilune test src/Shop           the specs in a folder
  perilune test \"adds coins\" -v    tests with that in their name, listed one by one
  perilune test --watch            after each save, the specs that it could affect
  perilune test --only-failed      the spec files that failed last time
  perilune test --shard 2/4 --affected-since origin/main --junit junit.xml";

pub fn audit(mut flags: TestFlags) -> Result<Exit, Problem> {
    if flags.watch {
        remove_old_reports(&flags, &current_folder()?);
        return Err(Problem::new(
            "an audit cannot watch",
            "use `perilune test --watch`, whose `e` key asks the engine",
        ));
    }
    flags.audits = true;
    run(&flags)
}

pub fn run(flags: &TestFlags) -> Result<Exit, Problem> {
    let started = Instant::now();
    let current = current_folder()?;
    if flags.watch {
        return watch::run(flags, &current);
    }
    let cancellation = cancel_on_interrupt();
    if flags.workspace.is_wanted {
        return workspace::run(flags, &current, &cancellation);
    }
    let mut settings = flags.start(&current)?;
    if Workspace::is_rooted_in(&settings.root) {
        let note = "this folder is a workspace, and only --workspace tests each of its packages";
        settings.source.notes.push(note.into());
    }
    let request = Request { started, limited_since: started, is_last: true, ..flags.request(settings, &current) };
    let mut session = Session::new(request, &cancellation)?;
    let planned = match session.plan() {
        Err(problem) if problem.is_refusal => return session.report_refusal(&problem).map(Exit::from),
        planned => planned?,
    };
    let outcome = session.report(&planned, &mut |_| {});
    // The process is about to end, and freeing a large place would only delay that.
    std::mem::forget(planned);
    outcome.map(Exit::from)
}

/// For a command that will not run at all.
pub fn remove_old_reports(flags: &TestFlags, current: &Path) {
    if flags.workspace.is_wanted {
        _ = workspace::start(flags, current);
    } else {
        _ = flags.start(current);
    }
}
