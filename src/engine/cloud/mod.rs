//! What the services that call Roblox's own servers have in common. Nothing here reaches a network.
//!
//! A service hands in a request, and the calling thread yields. The answer comes back after a delay in virtual time, so
//! that a game's calls overlap as they would in Roblox, and races between them show up.
//!
//! - `call` is the round trip of the data stores, memory stores and messaging. A test can slow it or fail it with
//!   `faults`.
//! - `lookups` is for what only Roblox knows, such as a user's badges. A test describes the answer, or the call is a
//!   gap.
//! - `meter`, `pages` and `saved` are limits by the minute, pages of results, and values as Roblox stores them.
//!
//! What Roblox's side would hold is a state of the world. What a server holds, such as its budgets, caches and
//! subscriptions, is a state of its realm.

pub mod call;
pub mod faults;
pub mod lookups;
pub mod meter;
pub mod pages;

pub mod saved;

use super::core::world::{Phase, Scope};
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
