//! Numbers that Roblox clamps: a value outside the documented range is stored as the nearest value inside it.

use crate::engine::dom::reflection::Api;

/// Class, property, least and greatest.
const RANGES: &[(&str, &str, f32, f32)] = &[
    ("BasePart", "RootPriority", -127.0, 127.0),
    ("Beam", "LightInfluence", 0.0, 1.0),
    ("Camera", "FieldOfView", 1.0, 120.0),
    ("ControllerPartSensor", "LadderSearchHeight", 0.0, f32::INFINITY),
    ("ControllerPartSensor", "LadderSearchOffset", 0.0, f32::INFINITY),
    ("Dialog", "TriggerDistance", 0.0, 400.0),
    ("Explosion", "LocalTransparencyModifier", 0.0, 1.0),
    ("Humanoid", "JumpPower", 0.0, 1000.0),
    ("Humanoid", "MaxSlopeAngle", 0.0, 89.0),
    ("InputActionLabel", "TextSize", 1.0, 200.0),
    ("ProximityPromptService", "MaxIndicatorsVisible", 0.0, 64.0),
    ("Sound", "Volume", 0.0, 10.0),
    ("StarterPlayer", "CharacterJumpPower", 0.0, 1000.0),
    ("TextGenerator", "Temperature", 0.4, 1.0),
    ("TextGenerator", "TopP", 0.5, 1.0),
    ("Trail", "LightInfluence", 0.0, 1.0),
    ("UIDragDetector", "SelectionModeRotateSpeed", 0.0, f32::INFINITY),
    ("UIPageLayout", "TweenTime", 0.01, f32::INFINITY),
    ("Workspace", "FallenPartsDestroyHeight", -50_000.0, 50_000.0),
];

pub fn bind(api: &mut Api) {
    for &(class, name, least, greatest) in RANGES {
        api.class(class).setter(name, move |scope, this, value| {
            scope.store_named(this, name, value.get().map(|number: f64| number.clamp(least.into(), greatest.into())))
        });
    }
}
