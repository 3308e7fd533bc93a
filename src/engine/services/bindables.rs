//! `BindableEvent` and `BindableFunction`.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::engine::context::Context;
use crate::engine::payload::{self, Payload};
use crate::engine::reflection::Api;
use crate::engine::threads::Ending;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::{Error, Result, Ret, Thread};

type Answer = std::result::Result<Vec<Payload>, String>;

/// One `Invoke`, whose callback may return before the caller has yielded, or long after.
enum Call {
    Starting,
    Answered(Answer),
    Awaited(Thread),
}

struct Invocation {
    call: Rc<RefCell<Call>>,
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
    let call = Rc::new(RefCell::new(Call::Starting));
    start(
        scope,
        this,
        Invocation { call: call.clone(), context: Context::current(scope), args: payload::copy_args(scope, 2)? },
    );
    match call.replace(Call::Starting) {
        Call::Answered(Ok(results)) => Ok(Ret::Values(payload::push_all(scope, &results))),
        Call::Answered(Err(message)) => {
            scope.push(message);
            Err(Error::OnStack)
        }
        _ => {
            call.replace(Call::Awaited(
                scope.park(move |scope| format!("{}.OnInvoke to answer", scope.full_name(this)))?,
            ));
            Ok(Ret::Yield)
        }
    }
}

fn start(scope: &Scope, this: Instance, invocation: Invocation) {
    if !scope.push_callback(this, "OnInvoke") {
        return scope.realm.states.get::<Unanswered>().borrow_mut().0.entry(this).or_default().push(invocation);
    }
    let (callback, Invocation { call, context, args }) = (scope.hold_top(), invocation);
    let push_call = || {
        scope.push(&callback);
        payload::push_all(scope, &args)
    };
    scope.call_guarded(context, push_call, move |scope, ending| {
        let answer = match ending {
            Ending::Returned { first } => payload::copy_args(scope, first).map_err(|error| error.into_message(scope)),
            Ending::Raised { error, .. } => Err(scope.describe(error)),
        };
        match (call.replace(Call::Starting), answer) {
            (Call::Awaited(caller), Ok(results)) => scope.wake(&caller, payload::push_all(scope, &results)),
            (Call::Awaited(caller), Err(message)) => scope.wake_with_error(&caller, message),
            (_, answer) => _ = call.replace(Call::Answered(answer)),
        }
    });
}
