//! Properties that have a default in the reflection database, although the engine works them out
//! from an asset, a device or the experience's settings on Roblox's site. Reading one is a gap.

use crate::engine::reflection::Api;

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
}
