//! Properties that have a default in the reflection database, although the engine works them out
//! from an asset, a device, a layout or the experience's settings. Reading one is a gap.

use crate::engine::datatypes::Vector2;
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;

const PROPERTIES: &[(&str, &str)] = &[
    ("AudioDeviceInput", "Active"),
    ("MeshPart", "HasJointOffset"),
    ("MeshPart", "HasSkinnedMesh"),
    ("MeshPart", "JointOffset"),
    ("PartOperation", "TriangleCount"),
    ("Players", "MaxPlayers"),
    ("Players", "PreferredPlayers"),
];

pub fn bind(api: &mut Api) {
    PROPERTIES.iter().for_each(|(class, name)| _ = api.class(class).unknowable(name));
    api.class("AudioPlayer").guard("TimePosition", |scope, this| {
        if scope.get(this, "AutoPlay")? { Err(scope.gap("AudioPlayer.TimePosition")) } else { Ok(()) }
    });
    // On screen, the engine keeps it within what can be scrolled.
    api.class("ScrollingFrame").guard("CanvasPosition", |scope, this| {
        let is_scrolled = scope.get::<Vector2>(this, "CanvasPosition")?.0 != glam::Vec2::ZERO;
        let may_be_clamped = is_scrolled && scope.is_inside(this, Instance::GAME);
        if may_be_clamped { Err(scope.gap("ScrollingFrame.CanvasPosition")) } else { Ok(()) }
    });
}
