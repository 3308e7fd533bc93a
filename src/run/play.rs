//! One playthrough.

use crate::config::Settings;
use crate::event::Playthrough;
use crate::lanes::sim::Simulator;
use crate::lanes::sim::play::Request;
use crate::lanes::stage::Stage;
use crate::plan::Plan;

/// An error is a bug in perilune.
pub fn play(settings: &Settings, plan: &Plan, request: Request) -> Result<Playthrough, String> {
    // Nothing is reported until the end, so Ctrl-C may simply end the process.
    let never = Default::default();
    let playthrough = Simulator::new(&never)?.play(&Stage::new(settings, plan, &never), request);
    plan.template.bytecode.save();
    playthrough
}
