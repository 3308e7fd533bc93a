//! Adding and ending servers and clients, and running a test's function as one of them. Where a control
//! acts on a realm, that realm's id is its first argument.

use crate::engine::characters::Arrival;
use crate::engine::core::context::{FIRST_SERVER, RealmId};
use crate::engine::core::reply::Reply;
use crate::engine::core::world::{Phase, Scope};
use crate::engine::network::replication::Conditions;
use crate::vm::{Result, Ret, fail};

fn realm<'a>(scope: &Scope<'a>) -> Result<Scope<'a>> {
    let realm: RealmId = scope.arg(1)?;
    if scope.world.has_realm(realm) { Ok(scope.in_realm(realm)) } else { fail("no such server or client") }
}

pub fn server(scope: &Scope) -> Result<Ret> {
    scope.ret(scope.server().realm_id())
}

pub fn add_server(scope: &Scope) -> Result<Ret> {
    scope.ret(scope.add_server()?)
}

pub fn boot(scope: &Scope) -> Result<Ret> {
    scope.ret(realm(scope)?.boot()?)
}

pub fn shut_down(scope: &Scope) -> Result<Ret> {
    realm(scope)?.await_shutdown()
}

pub fn crash(scope: &Scope) -> Result<Ret> {
    scope.ret(realm(scope)?.crash()?)
}

/// Returns the server's oldest client. If it has none, a player joins first.
pub fn first_client(scope: &Scope) -> Result<Ret> {
    let server = scope.server();
    match server.clients().first() {
        Some(&client) => scope.ret(client),
        None => scope.ret(server.join(Arrival::default())?),
    }
}

pub fn join(scope: &Scope) -> Result<Ret> {
    scope.ret(realm(scope)?.join(Arrival { name: scope.opt(2)?, user_id: scope.opt(3)? })?)
}

pub fn player(scope: &Scope) -> Result<Ret> {
    scope.ret(realm(scope)?.local_player())
}

pub fn leave(scope: &Scope) -> Result<Ret> {
    realm(scope)?.leave();
    scope.ret(())
}

/// Runs a function in a realm, with the arguments after it. Values pass both ways as they are.
pub fn run(scope: &Scope) -> Result<Ret> {
    let (target, reply) = (realm(scope)?, Reply::default());
    if target.realm_id() != FIRST_SERVER {
        target.catch_up();
        if target.realm.phase.get() == Phase::Closed {
            let fate = if target.is_client() { "left the game" } else { "stopped" };
            return fail(format!("{} has {fate}", target.realm_name()));
        }
        reply.expect_from(&target);
    }
    scope.answer_from(target.realm_id(), &reply, || scope.push_args_from(2) - 1)
}

pub fn set_conditions(scope: &Scope) -> Result<Ret> {
    let conditions = Conditions { latency: scope.arg(1)?, jitter: scope.arg(2)?, loss: scope.arg(3)? };
    scope.world.states.get::<Conditions>().replace(conditions);
    scope.ret(())
}
