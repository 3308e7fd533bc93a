//! Properties that are linked to another, as a minimum is to its maximum, or that refuse some values.

use crate::engine::core::world::Scope;
use crate::engine::datatypes::Vector2;
use crate::engine::dom::keys::{self, Key};
use crate::engine::dom::reflection::{Api, EnumItem};
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::Value;
use crate::event::Gap;
use crate::vm::fail;

const ZOOM: [&str; 2] = ["CameraMinZoomDistance", "CameraMaxZoomDistance"];

pub fn bind(api: &mut Api) {
    for class in ["TextBox", "TextButton", "TextLabel"] {
        api.class(class).setter("TextScaled", |scope, this, value| {
            let turns_on = value == true.into() && !scope.tree().flag(this, keys::TEXT_SCALED);
            scope.store_value(this, keys::TEXT_SCALED, value)?;
            if turns_on { scope.store_value(this, keys::TEXT_WRAPPED, true) } else { Ok(()) }
        });
    }
    api.class("Camera").setter("CameraSubject", |scope, this, value| {
        if value == Value::Nil { Ok(()) } else { scope.store_value(this, keys::CAMERA_SUBJECT, value) }
    });
    api.class("UIAspectRatioConstraint").setter("AspectRatio", |scope, this, value| {
        if value.get().is_some_and(|ratio: f64| ratio > 0.0) {
            return scope.store_value(this, keys::ASPECT_RATIO, value);
        }
        Err(scope.gap(Gap::of("UIAspectRatioConstraint", "AspectRatio").when("not above 0")))
    });
    for name in ["MinSize", "MaxSize"] {
        api.class("UISizeConstraint").setter(name, move |scope, this, value| {
            let size = |of: Key<Vector2>| {
                if of.name == name { value.get::<Vector2>() } else { scope.tree().get_stored(this, of) }
            };
            if size(keys::MIN_SIZE).zip(size(keys::MAX_SIZE)).is_some_and(|(least, most)| least.0.cmpgt(most.0).any()) {
                return Err(scope.gap(Gap::of("UISizeConstraint", "MinSize").when("above MaxSize")));
            }
            scope.store_named(this, name, value)
        });
    }
    for name in ["MinTextSize", "MaxTextSize"] {
        api.class("UITextSizeConstraint").setter(name, move |scope, this, value| {
            let (least, most) = limits_with(scope, this, ["MinTextSize", "MaxTextSize"], name, &value);
            if least < 1.0 || least > most {
                return Err(scope.gap(Gap::of("UITextSizeConstraint", "MinTextSize").when("outside 1 to MaxTextSize")));
            }
            scope.store_named(this, name, value)
        });
    }
    for (class, name) in ["Player", "StarterPlayer"].into_iter().flat_map(|class| ZOOM.map(|name| (class, name))) {
        api.class(class).setter(name, move |scope, this, value| {
            let (least, most) = limits_with(scope, this, ZOOM, name, &value);
            scope.store_named(this, name, if name == ZOOM[0] { least.min(most) } else { most.max(least) })
        });
    }
    api.class("ScreenGui")
        .getter("IgnoreGuiInset", &["ScreenInsets"], |scope, this| Ok(ignores_inset(scope, this)))
        .setter("IgnoreGuiInset", |scope, this, value| {
            if value == ignores_inset(scope, this).into() {
                return Ok(());
            }
            let insets = if value == true.into() { "DeviceSafeInsets" } else { "CoreUISafeInsets" };
            scope.write(this, keys::SCREEN_INSETS, EnumItem::of("ScreenInsets", insets))
        });
    for name in ["DevComputerMovementMode", "DevTouchMovementMode"] {
        api.class("Player").setter(name, move |scope, this, value| {
            if scope.is_client() {
                fail(format!("{name} can only be set on the server"))
            } else {
                scope.store_named(this, name, value)
            }
        });
    }
    api.class("Player").setter("UserId", |_, _, _| fail("Unable to assign property UserId. Property is read only"));
}

fn ignores_inset(scope: &Scope, gui: Instance) -> bool {
    scope.tree().choice(gui, keys::SCREEN_INSETS) != "CoreUISafeInsets"
}

/// A lower and an upper limit, as they would be with `value` in the one that is `changed`.
fn limits_with(scope: &Scope, this: Instance, names: [&str; 2], changed: &str, value: &Value) -> (f64, f64) {
    names
        .map(|name| {
            if name == changed { value.get() } else { scope.tree().get_stored_named(this, name) }.unwrap_or_default()
        })
        .into()
}
