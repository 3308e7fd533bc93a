//! `BindableEvent` and `BindableFunction`.

use rustc_hash::FxHashMap;

use crate::engine::core::context::Context;
use crate::engine::core::reply::{self, Reply};
use crate::engine::core::threads::Ending;
use crate::engine::core::waits::Awaited;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret};

struct Invocation {
    reply: Reply,
    context: Context,
    args: Vec<Payload>,
}

/// Invocations that came before there was a callback.
#[derive(Default)]
struct Unanswered(FxHashMap<Instance, Vec<Invocation>>);

pub fn bind(api: &mut Api) {
    api.class("BindableEvent").events(&["Event"]).method("Fire", |scope, this| {
        scope.fire_event(this, "Event", &payload::copy_args(scope, 2)?);
        scope.ret(())
    });
    api.class("BindableFunction").method("Invoke", invoke).event_with("OnInvoke", |scope, this| {
        let waiting = scope.realm.states.get::<Unanswered>().borrow_mut().0.remove(&this);
        for invocation in waiting.into_iter().flatten() {
            scope.defer(move |scope| start(&scope.in_realm(invocation.context.realm), this, invocation));
        }
        Ok(())
    });
}

fn invoke(scope: &Scope, this: Instance) -> Result<Ret> {
    let (reply, args) = (Reply::default(), payload::copy_args(scope, 2)?);
    start(scope, this, Invocation { reply: reply.clone(), context: Context::current(scope), args });
    reply.take(scope, || scope.park(Awaited::Answer { instance: this, callback: "OnInvoke" }))
}

fn start(scope: &Scope, this: Instance, invocation: Invocation) {
    if !scope.push_callback(this, "OnInvoke") {
        return scope.realm.states.get::<Unanswered>().borrow_mut().0.entry(this).or_default().push(invocation);
    }
    let (callback, Invocation { reply, context, args }) = (scope.hold_top(), invocation);
    let push_call = || {
        scope.push(&callback);
        payload::push_all(scope, &args)
    };
    scope.call_guarded(context, push_call, move |scope, ending| {
        let answer = match ending {
            Ending::Returned { first } => payload::copy_args(scope, first).map_err(|error| error.into_message(scope)),
            Ending::Raised { error, .. } => Err(scope.describe(error)),
        };
        reply.give(scope, answer.or_else(|message| reply::error(&message)));
    });
}
