//! Properties that only Roblox can compute, from an asset, a device, a layout or the experience's settings. The
//! reflection database has a default for each, but it cannot be trusted, so reading one is a gap.

use crate::engine::dom::keys;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::event::Gap;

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
    PROPERTIES.iter().for_each(|(class, name)| _ = api.class(class).engine_computed(name));
    api.class("AudioPlayer").guard("TimePosition", |scope, this| {
        if scope.get(this, keys::AUTO_PLAY)? { Err(scope.gap(Gap::of("AudioPlayer", "TimePosition"))) } else { Ok(()) }
    });
    // On screen, Roblox clamps it to what can be scrolled.
    api.class("ScrollingFrame").guard("CanvasPosition", |scope, this| {
        let is_scrolled = scope.get(this, keys::CANVAS_POSITION)?.0 != glam::Vec2::ZERO;
        let may_be_clamped = is_scrolled && scope.is_inside(this, Instance::GAME);
        if may_be_clamped { Err(scope.gap(Gap::of("ScrollingFrame", "CanvasPosition"))) } else { Ok(()) }
    });
}
