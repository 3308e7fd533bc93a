//! The services that a game's servers share: data stores, memory stores, messaging and purchases.
//!
//! What Roblox's side would hold is a state of the world. What a server holds, such as its budgets,
//! caches and subscriptions, is a state of its realm. A [`call::Call`] travels between the two.

mod call;
mod data_store;
mod faults;
pub mod marketplace;
mod memory_store;
mod messaging;
pub mod meter;
mod saved;

use crate::engine::payload::Payload;
use crate::engine::reflection::Api;
use crate::engine::world::{Phase, Scope};
use crate::vm::{Result, Ret};

type Control = fn(&Scope) -> Result<Ret>;

/// For the world's driver: ordering faults, going straight to what is saved, and buying.
pub const CLOUD_CONTROLS: &[(&str, Control)] = &[
    ("slowCalls", faults::slow),
    ("failCalls", faults::fail_calls),
    ("liftFault", faults::lift),
    ("readSaved", data_store::inspection::read),
    ("writeSaved", data_store::inspection::write),
    ("describeItem", marketplace::describe),
    ("givePass", marketplace::give_pass),
    ("openPrompt", marketplace::open_prompt),
    ("answerPrompt", marketplace::answer_prompt),
    ("unresolvedReceipts", marketplace::unresolved),
    ("loseNextGrant", marketplace::lose_next_grant),
];

pub fn bind(api: &mut Api) {
    data_store::bind(api);
    marketplace::bind(api);
    memory_store::bind(api);
    messaging::bind(api);
}

fn servers<'a>(scope: &Scope<'a>) -> Vec<Scope<'a>> {
    let is_open_server = |realm: &Scope| !realm.is_client() && realm.realm.phase.get() != Phase::Closed;
    scope.live_realms().into_iter().filter(is_open_server).collect()
}

/// How many players this server has. Most limits grow with that.
fn players_here(scope: &Scope) -> usize {
    scope.realm.clients.borrow().len()
}

fn players_everywhere(scope: &Scope) -> usize {
    servers(scope).iter().map(players_here).sum()
}

fn record<const N: usize>(fields: [(&str, Payload); N]) -> Payload {
    Payload::Dictionary(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
