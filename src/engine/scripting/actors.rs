//! The messages of an `Actor`.

use crate::engine::core::context::Context;
use crate::engine::core::signal::{Mode, Topic};
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Kind, Result, Ret, fail};

pub fn bind(api: &mut Api) {
    api.class("Actor")
        .method("SendMessage", send)
        .method("BindToMessage", |scope, this| bind_to_message(scope, this, Mode::Serial))
        .method("BindToMessageParallel", |scope, this| bind_to_message(scope, this, Mode::Parallel));
}

fn send(scope: &Scope, this: Instance) -> Result<Ret> {
    let (topic, args, sender) = (Topic::Message(scope.arg(2)?), payload::copy_args(scope, 3)?, Context::current(scope));
    if args.iter().any(|arg| arg.holds(&|it| matches!(it, Payload::Reference(_)))) {
        return fail("a message to an Actor cannot hold a function, a thread or a signal");
    }
    scope.in_next_phase(move |scope| scope.in_realm(sender.realm).fire_from(sender, true, this, &topic, &args));
    scope.ret(())
}

fn bind_to_message(scope: &Scope, this: Instance, mode: Mode) -> Result<Ret> {
    if scope.own_actor()? != this {
        return fail("only the scripts of an Actor may bind to its messages");
    }
    scope.expect(3, Kind::Function)?;
    scope.ret(scope.connect_handler(this, Topic::Message(scope.arg(2)?), scope.hold(3), mode))
}
