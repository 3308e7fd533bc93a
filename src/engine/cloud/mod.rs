//! What the services that call Roblox's own servers have in common: the trip there and back, faults on the way, limits
//! by the minute, pages of results, and answers that a test has to describe. Nothing here reaches a network.
//!
//! What Roblox's side would hold is a state of the world. What a server holds, such as its budgets,
//! caches and subscriptions, is a state of its realm. A [`call::Call`] travels between the two.

pub mod call;
pub mod faults;
pub mod lookups;
pub mod meter;
pub mod pages;
pub mod platform;
pub mod saved;

use super::core::world::{Phase, Scope};
use super::dom::payload::Payload;
use super::dom::reflection::Api;

pub fn bind(api: &mut Api) {
    pages::bind(api);
}

pub fn servers<'a>(scope: &Scope<'a>) -> Vec<Scope<'a>> {
    let is_open_server = |realm: &Scope| !realm.is_client() && realm.realm.phase.get() != Phase::Closed;
    scope.live_realms().into_iter().filter(is_open_server).collect()
}

/// How many players this server has. Most limits grow with that.
pub fn players_here(scope: &Scope) -> usize {
    scope.realm.client_count.get()
}

pub fn players_everywhere(scope: &Scope) -> usize {
    servers(scope).iter().map(players_here).sum()
}

pub fn record<const N: usize>(fields: [(&str, Payload); N]) -> Payload {
    Payload::Dictionary(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
