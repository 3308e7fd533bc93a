//! `RemoteFunction`.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::parcel::Parcel;
use super::{check_backlog, check_side, link_to_argument, spy, uplink};
use crate::engine::core::context::Context;
use crate::engine::core::journal::Happening;
use crate::engine::core::reply::{self, Reply};
use crate::engine::core::threads::Ending;
use crate::engine::core::waits::Awaited;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::engine::network::replication::Link;
use crate::vm::{Result, Ret, fail};

struct Invocation {
    parcel: Parcel,
    link: Rc<Link>,
    reply: Reply,
}

/// Invocations that came before there was a callback.
#[derive(Default)]
struct Unanswered(FxHashMap<Instance, Vec<Invocation>>);

pub fn bind(api: &mut Api) {
    api.class("RemoteFunction")
        .method("InvokeServer", |scope, this| invoke(scope, this, "InvokeServer", 2, uplink(scope, "InvokeServer")?))
        .method("InvokeClient", |scope, this| match link_to_argument(scope, "InvokeClient")? {
            Some(link) => invoke(scope, this, "InvokeClient", 3, link),
            None => fail("InvokeClient: the player has left the game"),
        })
        .event_with("OnServerInvoke", |scope, this| listen(scope, this, false))
        .event_with("OnClientInvoke", |scope, this| listen(scope, this, true));
}

fn callback_name(is_for_clients: bool) -> &'static str {
    if is_for_clients { "OnClientInvoke" } else { "OnServerInvoke" }
}

fn invoke(sender: &Scope, remote: Instance, method: &'static str, first: i32, link: Rc<Link>) -> Result<Ret> {
    let (parcel, reply) = (Parcel::pack(sender, remote, method, "argument", first)?, Reply::default());
    let callback = callback_name(!sender.is_client());
    let thread = sender.park(Awaited::Answer { instance: remote, callback })?;
    spy::record(sender, &parcel);
    if !sender.is_client() {
        reply.expect_from(&sender.in_realm(link.client));
    }
    if parcel.can_cross(sender, &link) {
        let invocation =
            Invocation { parcel: parcel.addressed(sender, &link), link: link.clone(), reply: reply.clone() };
        link.send(sender, move |receiver| start(receiver, invocation));
    }
    reply.take(sender, || Ok(thread))
}

fn listen(scope: &Scope, remote: Instance, is_for_clients: bool) -> Result<()> {
    check_side(scope, callback_name(is_for_clients), is_for_clients)?;
    let waiting = scope.realm.states.get::<Unanswered>().borrow_mut().0.remove(&remote);
    check_backlog(scope, remote, waiting.as_ref().map_or(0, Vec::len))?;
    for invocation in waiting.unwrap_or_default() {
        scope.defer_here(move |scope| start(scope, invocation));
    }
    Ok(())
}

fn start(receiver: &Scope, invocation: Invocation) {
    let remote = invocation.parcel.remote;
    let Some(owner) = receiver.push_callback_with_context(remote, callback_name(receiver.is_client())) else {
        return receiver.realm.states.get::<Unanswered>().borrow_mut().0.entry(remote).or_default().push(invocation);
    };
    let (callback, args) = (receiver.hold_top(), invocation.parcel.arguments(receiver, invocation.link.player));
    let push_call = || {
        receiver.push(&callback);
        payload::push_all(receiver, &args)
    };
    receiver.call_guarded(owner.caused_by(invocation.parcel.cause), push_call, |scope, ending| {
        answer(scope, invocation, ending)
    });
}

fn answer(scope: &Scope, Invocation { parcel, link, reply }: Invocation, ending: Ending) {
    let results = match ending {
        Ending::Returned { first } => {
            Parcel::pack(scope, parcel.remote, callback_name(scope.is_client()), "result", first)
                .map(|results| results.addressed(scope, &link))
                .map_err(|error| (error.into_message(scope), String::new()))
        }
        Ending::Raised { error, traceback } => Err((scope.describe(error), traceback)),
    };
    if let Err((message, traceback)) = results.clone() {
        // If a test made the call, the error reaches it. A game's script might catch and hide it, so then it is
        // reported here too.
        if parcel.cause.is_boot {
            scope.report_error(Context::current(scope), message.clone(), traceback.clone());
        }
        scope.record(Happening::PassedOn { message, traceback });
    }
    link.send(scope, move |invoker| {
        let answer = match results {
            Ok(results) => Ok(results.unpack(invoker).to_vec()),
            Err((message, _)) => reply::error(&message),
        };
        reply.give(invoker, answer);
    });
}
