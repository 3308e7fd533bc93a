//! One playthrough, on a thread with a worker's stack.

use std::thread;

use super::workers::STACK_SIZE;
use crate::config::Settings;
use crate::event::Playthrough;
use crate::lanes::sim::play::Request;
use crate::lanes::sim::{Simulator, Stage};
use crate::plan::Plan;

/// An error is a bug in perilune.
pub fn play(settings: &Settings, plan: &Plan, request: Request) -> Result<Playthrough, String> {
    thread::scope(|threads| {
        let body = || {
            // Nothing is reported until the end, so Ctrl-C may simply end the process.
            let never = Default::default();
            Simulator::new(&never)?.play(&Stage::new(settings, plan, &never), request)
        };
        let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(threads, body);
        worker.map_err(|error| error.to_string())?.join().unwrap_or_else(|_| Err("a panic".into()))
    })
}
