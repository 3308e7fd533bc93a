//! `GuiObject:TweenPosition`, `TweenSize` and `TweenSizeAndPosition`.

use super::playback::{self, OnEnd};
use crate::engine::core::context::Context;
use crate::engine::core::world::Scope;
use crate::engine::datatypes::{TweenInfo, UDim2, enum_arg};
use crate::engine::dom::reflection::{Api, EnumItem};
use crate::engine::dom::tree::Instance;
use crate::event::Gap;
use crate::vm::{Kind, Result, Ret};

pub fn bind(api: &mut Api) {
    api.class("GuiObject")
        .method("TweenPosition", |scope, this| tween(scope, this, &["Position"]))
        .method("TweenSize", |scope, this| tween(scope, this, &["Size"]))
        .method("TweenSizeAndPosition", |scope, this| tween(scope, this, &["Size", "Position"]));
}

/// The arguments are a goal for each of `names`, a direction, a style, a time, `override` and a callback.
fn tween(scope: &Scope, this: Instance, names: &[&'static str]) -> Result<Ret> {
    let properties = names.iter().filter_map(|name| scope.class_of(this).property(name));
    let goals = properties.zip(2..).map(|(property, index)| Ok((property, scope.arg::<UDim2>(index)?.into())));
    let (goals, rest) = (goals.collect::<Result<_>>()?, names.len() as i32 + 2);
    let item = |index, owner, default| match scope.kind(index) {
        Kind::Nil => Ok(EnumItem::of(owner, default)),
        _ => enum_arg(scope, index, owner),
    };
    let (direction, style) = (item(rest, "EasingDirection", "Out")?, item(rest + 1, "EasingStyle", "Quad")?);
    let time = scope.opt(rest + 2)?.unwrap_or(1.0);
    let on_end = (scope.kind(rest + 4) != Kind::Nil).then(|| callback_arg(scope, rest + 4)).transpose()?;
    if !scope.tree().is_in_game(this) {
        return Err(scope.gap(Gap::of("GuiObject", format!("Tween{}", names.join("And"))).when("outside the game")));
    }
    if !scope.is_truthy(rest + 3) && names.iter().any(|name| playback::is_tweening(scope, this, name)) {
        return scope.ret(false);
    }
    let info = TweenInfo { time, style, direction, repeat_count: 0, reverses: false, delay: 0.0 };
    playback::play(scope, playback::create(scope, this, info, goals, on_end)?)?;
    scope.ret(true)
}

fn callback_arg(scope: &Scope, index: i32) -> Result<OnEnd> {
    scope.expect(index, Kind::Function)?;
    let (callback, context) = (scope.hold(index), Context::current(scope));
    Ok(Box::new(move |scope, is_complete| {
        scope.push(&callback);
        let thread = scope.new_thread();
        context.apply(&thread);
        scope.push(EnumItem::of("TweenStatus", if is_complete { "Completed" } else { "Canceled" }));
        scope.wake(&thread, 1);
    }))
}
