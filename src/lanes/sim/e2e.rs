//! The Play session in which an e2e spec starts: the game has booted, and one player has joined.

use super::call::Limits;
use super::host::{RawFailure, Recording};
use crate::config::Settings;
use crate::engine::{Arrival, Scope};
use crate::plan::SpecKind;
use crate::vm::Result;

/// Virtual seconds in which scripts may yield and exchange their first messages.
pub const SETTLING_TIME: f64 = 0.1;

/// Gives the failure of a game that never finished starting.
pub fn start(scope: &Scope, settings: &Settings, kind: SpecKind) -> Result<Option<RawFailure>> {
    if !kind.is_e2e() || !scope.world.has_game() {
        return Ok(None);
    }
    let (client, stopped_at) = scope.world.watchdog().limit(settings.test_timeout.0, || {
        scope.boot()?;
        scope.pass_time(SETTLING_TIME);
        scope.join(Arrival::default()).inspect(|_| scope.pass_time(SETTLING_TIME))
    });
    if let (SpecKind::Client, client) = (kind, client?) {
        scope.world.states.get::<Recording>().borrow_mut().realm = client;
    }
    let message = format!("starting the game {}", Limits::of(settings).overrun(scope));
    Ok(stopped_at.map(|traceback| RawFailure { message, traceback, ..RawFailure::default() }))
}
