//! A script as the server of a game: one job, whose world owns the process's streams and exit.

use std::ffi::OsString;
use std::rc::Rc;
use std::time::Duration;

use super::host::Recording;
use super::{Simulator, run_in_world, verdicts};
use crate::engine::{Entry, Happening, Scope};
use crate::event::FileResult;
use crate::lanes::outcome::Status;
use crate::lanes::stage::Stage;
use crate::stdlib::{self, Channel};

/// Reports how the script ended, and gives the exit code. It is also given the code that the script asked for.
pub type Conclude = fn(&FileResult, i32) -> i32;

impl Simulator {
    /// The stage is never freed, since `process.exit` may need it at any moment. An error is a bug in perilune.
    pub fn run_main(&self, stage: &'static Stage, args: Vec<OsString>, conclude: Conclude) -> Result<i32, String> {
        let job = &stage.plan.jobs[0];
        let exit = move |scope: &Scope, asked| {
            let mut recording = scope.world.states.get::<Recording>().take();
            let unfinished = recording.steps.last_mut().filter(|step| step.status == Status::Failed);
            if let Some(step) = unfinished {
                step.status = Status::Passed;
            }
            conclude(&verdicts::decide(scope, stage, job, recording)[0], asked)
        };
        self.engine.allow(stage.settings.memory_limit.bytes(), Duration::MAX, None);
        self.engine.with_world(stage.options(&stage.plan.specs[0].name), |scope| {
            scope.world.observer.replace(Some(Rc::new(echo)));
            stdlib::start_script(scope, args, exit);
            let (result, _) = run_in_world(scope, &self.host, stage, job, false, None)?;
            Ok(conclude(&result.files.into_iter().next().unwrap_or_default().1, 0))
        })
    }
}

/// Writes out what is printed, which the journal then need not keep.
pub(super) fn echo(_: &Scope, entry: &Entry) -> bool {
    let Happening::Printed { kind, text } = &entry.what else { return true };
    let is_warning = kind.is_warning();
    _ = if is_warning { Channel::Error } else { Channel::Output }.write_directly(&[text, &b"\n"[..]].concat());
    false
}
