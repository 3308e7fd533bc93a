//! Properties that are derived from others: second names, and views such as a `BrickColor` of a `Color3`.
//!
//! A place does not save these, and the reflection database has no default for them. A few plain settings that lack a
//! default too are given their documented one here.

use crate::engine::datatypes::{BrickColor, Color3, Vector2};
use crate::engine::dom::keys;
use crate::engine::dom::reflection::{Api, ClassApi};
use crate::engine::dom::value::Text;
use crate::vm::fail;

const MAX_STRING_VALUE_LENGTH: usize = 200_000;

/// Class, second name, and the property behind it.
const ALIASES: &[(&str, &str, &str)] = &[
    ("AudioPlayer", "AssetId", "Asset"),
    ("BallSocketConstraint", "MaxFrictionTorque", "MaxFrictionTorqueXml"),
    ("DoubleConstrainedValue", "ConstrainedValue", "Value"),
    ("GuiBase2d", "Localize", "AutoLocalize"),
    ("Humanoid", "maxHealth", "MaxHealth"),
    ("IntConstrainedValue", "ConstrainedValue", "Value"),
    ("Sound", "MaxDistance", "RollOffMaxDistance"),
    ("Sound", "MinDistance", "RollOffMinDistance"),
    ("Sound", "Pitch", "PlaybackSpeed"),
    ("Sparkles", "Color", "SparkleColor"),
    ("TextBox", "TextWrap", "TextWrapped"),
    ("TextButton", "TextWrap", "TextWrapped"),
    ("TextLabel", "TextWrap", "TextWrapped"),
];

/// Class, `BrickColor` property, and the `Color3` behind it.
const BRICK_COLORS: &[(&str, &str, &str)] = &[
    ("BodyColors", "HeadColor", "HeadColor3"),
    ("BodyColors", "LeftArmColor", "LeftArmColor3"),
    ("BodyColors", "LeftLegColor", "LeftLegColor3"),
    ("BodyColors", "RightArmColor", "RightArmColor3"),
    ("BodyColors", "RightLegColor", "RightLegColor3"),
    ("BodyColors", "TorsoColor", "TorsoColor3"),
    ("GuiBase3d", "Color", "Color3"),
    ("GuiObject", "BackgroundColor", "BackgroundColor3"),
    ("GuiObject", "BorderColor", "BorderColor3"),
    ("SelectionBox", "SurfaceColor", "SurfaceColor3"),
    ("SelectionSphere", "SurfaceColor", "SurfaceColor3"),
    ("TextBox", "TextColor", "TextColor3"),
    ("TextButton", "TextColor", "TextColor3"),
    ("TextLabel", "TextColor", "TextColor3"),
];

pub fn bind(api: &mut Api) {
    for &(class, name, target) in ALIASES {
        api.class(class).alias(name, target);
    }
    for &(class, name, color) in BRICK_COLORS {
        bind_brick_color(api.class(class), name, color);
    }
    for class in ["Beam", "Decal", "Explosion", "Fire", "ParticleEmitter", "Smoke", "Sparkles", "Trail"] {
        api.class(class).stored("LocalTransparencyModifier", 0.0);
    }
    bind_views(api);
    api.class("TextBox").stored("CursorPosition", 1.0).stored("SelectionStart", -1.0);

    api.class("BaseScript")
        .getter("Enabled", &["Disabled"], |scope, this| Ok(!scope.get(this, keys::DISABLED)?))
        .setter("Enabled", |scope, this, value| scope.write(this, keys::DISABLED, value == false.into()));
    api.class("StringValue").setter("Value", |scope, this, value| match value.get::<Text>() {
        Some(text) if text.len() > MAX_STRING_VALUE_LENGTH => fail("String too long"),
        _ => scope.store_value(this, keys::VALUE, value),
    });
    for class in ["IntConstrainedValue", "DoubleConstrainedValue"] {
        api.class(class).guard("Value", |scope, this| {
            let range = scope.get(this, keys::MIN_VALUE)?..=scope.get(this, keys::MAX_VALUE)?;
            if !range.contains(&scope.get(this, keys::NUMBER_VALUE)?) {
                return Err(scope.gap(scope.member_of(this, "Value").when("after its limits moved past it")));
            }
            Ok(())
        });
        api.class(class).stored("Value", 0.0).setter("Value", |scope, this, value| {
            let (low, high) = (scope.get(this, keys::MIN_VALUE)?, scope.get(this, keys::MAX_VALUE)?);
            scope.store_value(this, keys::VALUE, value.get().map(|number: f64| number.max(low).min(high)))
        });
    }
}

/// Properties that are plainly worked out from others.
fn bind_views(api: &mut Api) {
    for class in ["TextBox", "TextButton", "TextLabel"] {
        api.class(class).unannounced(&["ContentText"]).getter("ContentText", &[], |scope, this| {
            let text: Text = scope.get(this, keys::TEXT)?;
            let has_markup = scope.get(this, keys::RICH_TEXT)? && text.iter().any(|byte| b"<&".contains(byte));
            if has_markup { Err(scope.gap(scope.member_of(this, "ContentText"))) } else { Ok(text) }
        });
    }
    api.class("ParticleEmitter")
        .getter("VelocitySpread", &["SpreadAngle"], |scope, this| Ok(scope.get(this, keys::SPREAD_ANGLE)?.0.x))
        .setter("VelocitySpread", |scope, this, value| {
            let angles = value.get().map(|degrees: f64| Vector2(glam::Vec2::splat(degrees as f32)));
            scope.write(this, keys::SPREAD_ANGLE, angles)
        });
    for class in ["Frame", "ImageButton", "ImageLabel", "ScrollingFrame"] {
        api.class(class).alias("Transparency", "BackgroundTransparency");
    }
    api.class("Dialog").stored("InUse", false);
    for name in ["InviteMessageId", "LaunchData", "PromptMessage"] {
        api.class("ExperienceInviteOptions").stored(name, "");
    }
    api.class("ExperienceInviteOptions").stored("InviteUser", 0.0);
}

fn bind_brick_color(class: &mut ClassApi, name: &'static str, color: &'static str) {
    class.getter(name, &[color], move |scope, this| scope.get_named::<Color3>(this, color).map(BrickColor::nearest));
    class.setter(name, move |scope, this, value| scope.write_named(this, color, value.get().map(BrickColor::color)));
}
