//! The services that a game's servers share: data stores, memory stores and messaging.
//!
//! What Roblox's side would hold is a state of the world. What a server holds, such as its budgets,
//! caches and subscriptions, is a state of its realm. A [`call::Call`] travels between the two.

mod call;
mod data_store;
mod memory_store;
mod messaging;
mod meter;
mod saved;

use crate::engine::payload::Payload;
use crate::engine::reflection::Api;
use crate::engine::world::Scope;

pub fn bind(api: &mut Api) {
    data_store::bind(api);
    memory_store::bind(api);
    messaging::bind(api);
}

/// Each running server of the game.
fn servers<'a>(scope: &Scope<'a>) -> Vec<(u16, Scope<'a>)> {
    (0..scope.world.realms.borrow().len() as u16).map(|realm| (realm, scope.in_realm(realm))).collect()
}

/// How many players this server has. Most limits grow with that.
fn players_here(scope: &Scope) -> usize {
    let (tree, players) = (scope.tree(), scope.world.template.service("Players"));
    players
        .map_or(0, |players| tree.node(players).children().filter(|&it| tree.node(it).class.name == "Player").count())
}

fn players_everywhere(scope: &Scope) -> usize {
    servers(scope).iter().map(|(_, server)| players_here(server)).sum()
}

fn record<const N: usize>(fields: [(&str, Payload); N]) -> Payload {
    Payload::Dictionary(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
