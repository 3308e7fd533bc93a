//! `TweenService`, and the older tweening methods of `GuiObject`.
//!
//! `Create` checks a script's goals and gives it a `Tween`. In each frame, `playback` asks `easing` how far along the
//! curve the tween is, and `blend` for the value there. It writes that value as a script would, so setters, signals and
//! replication need to know nothing of tweens. Where Roblox does not say what the value would be, `unsure` makes
//! reading it a gap.

mod blend;
mod easing;
mod gui;
mod playback;
mod smooth_damp;
mod unsure;

use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::instance::READ_BY_SCRIPT;
use crate::engine::dom::reflection::{Access, Api};
use crate::engine::dom::tree::Instance;
use crate::vm::{Kind, Result, Ret, fail};
use playback::Goal;

pub fn bind(api: &mut Api) {
    api.class("TweenService").method("Create", create).method("SmoothDamp", smooth_damp::smooth_damp).method(
        "GetValue",
        |scope, _| {
            let (style, direction) = (enum_arg(scope, 3, "EasingStyle")?, enum_arg(scope, 4, "EasingDirection")?);
            scope.ret(easing::ease(scope.arg::<f32>(2)?.into(), style, direction) as f32)
        },
    );
    READ_BY_SCRIPT.add(unsure::check_tweened);
    gui::bind(api);
    playback::bind(api);
}

fn create(scope: &Scope, _: Instance) -> Result<Ret> {
    let (target, info, mut goals) = (scope.instance_arg(2)?, scope.arg(3)?, Vec::new());
    scope.expect(4, Kind::Table)?;
    scope.for_each(4, |key, value| goal(scope, target, &scope.describe(key), value).map(|goal| goals.push(goal)))?;
    scope.ret(playback::create(scope, target, info, goals, None)?)
}

fn goal(scope: &Scope, target: Instance, name: &str, index: i32) -> Result<Goal> {
    let refuse = |reason: &str| {
        let object = scope.name_of(target);
        fail(format!("TweenService:Create property named '{name}' on object '{object}' cannot be tweened: {reason}"))
    };
    let Some(property) = scope.class_of(target).property(name).filter(|it| it.read != Access::Nobody) else {
        return fail(format!("TweenService:Create no property named '{name}' for object '{}'", scope.name_of(target)));
    };
    if property.write == Access::Nobody {
        return refuse("it is read only");
    }
    scope.check_access(property.write, "write", name)?;
    // An assignment would turn a string into a number or an enum's item. A tween does not.
    let is_text = scope.kind(index) == Kind::String;
    match scope.convert(property, index) {
        Ok(value) if blend::blend(&value, &value, 0.0).is_none() => refuse("its type is not supported"),
        Ok(value) if !is_text => Ok((property, value)),
        _ => refuse(&format!("type mismatch ({} expected, got {})", property.declared.name(), scope.type_name(index))),
    }
}
