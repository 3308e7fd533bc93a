//! `RemoteEvent`, `UnreliableRemoteEvent` and `RemoteFunction`, as Roblox's `scripting/events/remote`
//! page describes them.

mod events;
mod functions;
mod marshal;
mod parcel;
mod size;
mod spy;
mod throttle;

use std::rc::Rc;

use super::replication::Link;
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::event::{Gap, Needs};
use crate::vm::{Result, fail};

/// Roblox keeps a "large number" of calls for a remote that nothing listens to, and discards the rest.
const MAX_WAITING: usize = 256;

pub fn bind(api: &mut Api) {
    events::bind(api);
    functions::bind(api);
}

/// The link over which a client's call of `method` goes.
fn uplink(scope: &Scope, method: &str) -> Result<Rc<Link>> {
    scope.uplink().map_or_else(|| fail(format!("{method} can only be called from the client")), Ok)
}

fn server_only(scope: &Scope, method: &str) -> Result<()> {
    if scope.is_client() { fail(format!("{method} can only be called from the server")) } else { Ok(()) }
}

/// The link to the player in a server's first argument, unless that player has left.
fn link_to_argument(scope: &Scope, method: &str) -> Result<Option<Rc<Link>>> {
    server_only(scope, method)?;
    let player = scope.read::<Instance>(2).map(|player| scope.present(player)).transpose()?;
    match player.filter(|&player| scope.class_of(player).name == "Player") {
        Some(player) => Ok(scope.link_to(player)),
        None => fail(format!("{method}: player argument must be a Player object")),
    }
}

/// Refuses a listener for the other side's member.
fn check_side(scope: &Scope, member: &str, is_for_clients: bool) -> Result<()> {
    if scope.is_client() == is_for_clients {
        return Ok(());
    }
    fail(format!("{member} can only be used on the {}", if is_for_clients { "client" } else { "server" }))
}

/// Only the engine knows which of a long backlog a late listener would get.
fn check_backlog(scope: &Scope, remote: Instance, waiting: usize) -> Result<()> {
    if waiting <= MAX_WAITING {
        return Ok(());
    }
    Err(scope.gap(
        Gap::named(format!("listening to a {} with over {MAX_WAITING} calls waiting", scope.class_of(remote).name))
            .needing(Needs::Undocumented),
    ))
}
