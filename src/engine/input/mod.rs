//! What a player does with the world, the keyboard and the screen. None of it happens unless a
//! test asks, and a request that no player could carry out is an error that says why.

mod actions;
pub mod buttons;
pub mod chat;
mod core_gui;
pub mod devices;
pub mod reaching;
pub mod touching;

use super::core::journal::Happening;
use super::core::world::Scope;
use super::dom::payload::Payload;
use super::dom::reflection::Api;
use super::dom::tree::Instance;
use crate::vm::{Result, Ret, fail};

pub fn bind(api: &mut Api) {
    actions::bind(api);
    buttons::bind(api);
    chat::bind(api);
    core_gui::bind(api);
    devices::bind(api);
    reaching::bind(api);
    touching::bind(api);
}

impl Scope<'_> {
    /// Fires an event that the driver asked for, if this realm has the instance.
    pub(in crate::engine) fn fire_requested(&self, instance: Instance, event: &'static str, args: &[Payload]) {
        if self.present(instance).is_ok() && self.is_watched(instance) {
            self.note_requested(instance, event);
            self.fire_event(instance, event, args);
        }
    }

    fn note_requested(&self, instance: Instance, event: &str) {
        self.record(Happening::Requested { gap: self.member_of(instance, event), instance: Some(instance) });
    }
}

/// Refuses with the first of the obstacles that is there.
fn check(scope: &Scope, verb: &str, target: Instance, obstacles: &[(bool, &str)]) -> Result<()> {
    match obstacles.iter().find(|(is_there, _)| *is_there) {
        Some((_, reason)) => fail(format!("cannot {verb} {}: {reason}", scope.full_name(target))),
        None => Ok(()),
    }
}

fn acting_player(scope: &Scope) -> Result<Instance> {
    scope.local_player().map_or_else(|| fail("only a client can do this"), Ok)
}

/// Roblox does not say what the members for input do on a server.
fn on_client(scope: &Scope, this: Instance, member: &str) -> Result<()> {
    if scope.is_client() { Ok(()) } else { Err(scope.gap(scope.member_of(this, member))) }
}

/// Ends a request, once its deferred handlers have run.
fn finish(scope: &Scope) -> Result<Ret> {
    scope.run_deferred();
    scope.ret(())
}
