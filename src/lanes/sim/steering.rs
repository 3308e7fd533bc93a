//! The `Simulator` of `runtime/simulator.luau`: what `network` and `world` ask of the engine.

use crate::engine::{ACTING_CONTROLS, Arrival, CLOUD_CONTROLS, Conditions, Context, Happening, Origin, RealmId, Scope};
use crate::vm::{Error, Lua, Result, Ret, fail};

type Body = fn(&Scope) -> Result<Ret>;

const FUNCTIONS: &[(&str, Body)] = &[
    ("server", |scope| scope.ret(scope.server().realm_id())),
    ("firstClient", |scope| {
        let server = scope.server();
        scope.ret(server.clients().first().map_or_else(|| server.join(Arrival::default()), |&client| Ok(client))?)
    }),
    ("join", |scope| scope.ret(realm(scope)?.join(Arrival { name: scope.opt(2)?, user_id: scope.opt(3)? })?)),
    ("player", |scope| scope.ret(realm(scope)?.local_player())),
    ("leave", |scope| {
        realm(scope)?.leave();
        scope.ret(())
    }),
    ("run", |scope| scope.run_in(realm(scope)?.realm_id(), 2)),
    ("spy", |scope| scope.spy_on(1)),
    ("setConditions", |scope| {
        let conditions = Conditions { latency: scope.arg(1)?, jitter: scope.arg(2)?, loss: scope.arg(3)? };
        scope.world.states.get::<Conditions>().replace(conditions);
        scope.ret(())
    }),
    ("raiseHandlerError", raise_handler_error),
    ("boot", |scope| scope.ret(realm(scope)?.boot()?)),
    ("shutdown", |scope| realm(scope)?.await_shutdown()),
    ("addServer", |scope| scope.ret(scope.add_server()?)),
    ("crash", |scope| scope.ret(realm(scope)?.crash()?)),
];

#[derive(Default)]
struct Progress {
    /// The last step that the journal shows to have steered.
    origin: Option<Origin>,
    /// How much of the journal has been searched for handlers' errors.
    searched: usize,
}

/// Pushes the table of functions.
pub fn push(lua: &Lua) {
    let table = lua.push_table(0, FUNCTIONS.len());
    for &(name, body) in FUNCTIONS.iter().chain(CLOUD_CONTROLS).chain(ACTING_CONTROLS.into_iter().flatten()) {
        lua.set_function(table, name, move |lua| {
            steer(&Scope::of(lua)?, body).map_err(|error| {
                // The caller is a line of `lib/`, which would mean nothing in the message.
                if let Error::Message(message) = error {
                    lua.push(message);
                }
                Error::OnStack
            })
        });
    }
    lua.freeze(table);
}

fn steer(scope: &Scope, body: Body) -> Result<Ret> {
    if !scope.world.has_game() {
        return fail("`network` and `world` need a game, but this is plain Luau with no Rojo project or place");
    }
    let (progress, origin) = (scope.world.states.get::<Progress>(), Context::current(scope).origin);
    if progress.borrow_mut().origin.replace(origin) != Some(origin) {
        scope.record(Happening::Steered);
    }
    body(scope)
}

fn realm<'a>(scope: &Scope<'a>) -> Result<Scope<'a>> {
    let realm: RealmId = scope.arg(1)?;
    if scope.world.has_realm(realm) { Ok(scope.in_realm(realm)) } else { fail("no such server or client") }
}

/// Raises in the test an error from a handler of a remote that it fired. From then on the error
/// is the test's to catch, as in LuneTest.
fn raise_handler_error(scope: &Scope) -> Result<Ret> {
    let (progress, caller) = (scope.world.states.get::<Progress>(), Context::current(scope));
    let (searched, mut journal) = (&mut progress.borrow_mut().searched, scope.world.journal.borrow_mut());
    while let Some(entry) = journal.get_mut(*searched).filter(|_| !caller.is_remote) {
        *searched += 1;
        if let Happening::Error { message, traceback } = &entry.what
            && entry.context.is_remote
            && entry.context.origin == caller.origin
        {
            let message = message.clone();
            entry.what = Happening::PassedOn { message: message.clone(), traceback: traceback.clone() };
            return fail(message);
        }
    }
    scope.ret(())
}
