//! Properties whose documentation ties them to another, or rules out some of their values.

use crate::engine::datatypes::Vector2;
use crate::engine::reflection::Api;
use crate::engine::value::Value;
use crate::vm::fail;

pub fn bind(api: &mut Api) {
    for class in ["TextBox", "TextButton", "TextLabel"] {
        api.class(class).setter("TextScaled", |scope, this, value| {
            let turns_on = value == true.into() && !scope.tree().flag(this, "TextScaled");
            scope.store_named(this, "TextScaled", value)?;
            if turns_on { scope.store_named(this, "TextWrapped", true) } else { Ok(()) }
        });
    }
    api.class("Camera").setter("CameraSubject", |scope, this, value| {
        if value == Value::Nil { Ok(()) } else { scope.store_named(this, "CameraSubject", value) }
    });
    api.class("UIAspectRatioConstraint").setter("AspectRatio", |scope, this, value| {
        if value.get().is_some_and(|ratio: f64| ratio > 0.0) {
            return scope.store_named(this, "AspectRatio", value);
        }
        Err(scope.gap("UIAspectRatioConstraint.AspectRatio(not above 0)"))
    });
    for name in ["MinSize", "MaxSize"] {
        api.class("UISizeConstraint").setter(name, move |scope, this, value| {
            let size = |of| if of == name { value.get::<Vector2>() } else { scope.tree().held(this, of) };
            if size("MinSize").zip(size("MaxSize")).is_some_and(|(least, most)| least.0.cmpgt(most.0).any()) {
                return Err(scope.gap("UISizeConstraint.MinSize(above MaxSize)"));
            }
            scope.store_named(this, name, value)
        });
    }
    for name in ["DevComputerMovementMode", "DevTouchMovementMode"] {
        api.class("Player").setter(name, move |scope, this, value| {
            if scope.is_client() {
                fail(format!("{name} can only be set on the server"))
            } else {
                scope.store_named(this, name, value)
            }
        });
    }
}
