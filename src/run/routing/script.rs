//! The script of `perilune run --place`, in a real engine.

use super::{lock, uncaught};
use crate::config::Problem;
use crate::event::FileResult;
use crate::lanes::roblox::{self, BatchJob, Lane, Mode, Stop};
use crate::lanes::stage::Stage;

pub fn script_in_engine(stage: &Stage, lane: &dyn Lane) -> Result<FileResult, Stop> {
    let _lock = lock::take(stage.settings, &stage.cancellation)?;
    let entry = BatchJob { job: stage.plan.jobs[0].clone(), left_out: Vec::new(), lingers: true };
    let mut returned = roblox::run(lane, stage, Mode::Idle, vec![entry], false).remove(0)?;
    if returned.has_used_controls {
        let message = "the script used `network` or `world`, which exist only in the simulator";
        return Err(Stop::Refused(Problem::refusal(message, "run it without --backend")));
    }
    uncaught::place(stage.settings, &Vec::new(), &uncaught::Warned::default(), &mut returned.files, returned.uncaught);
    let file = returned.files.into_iter().find(|(_, file)| !file.tests.is_empty());
    let silence = || Stop::broke(format!("{} did not say how the script ended", lane.name()), "please report this");
    file.map(|(_, file)| file).ok_or_else(silence)
}
