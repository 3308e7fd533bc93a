//! A player's character stands where it was put. With no floor under it, Roblox would let it fall out of the world, so
//! a gap is recorded once it would have. If there is no floor under its spawn either, the place is taken to have been
//! built without its map, and there is no gap.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contacts::{is_at_spawn, spawned_roots};
use super::falling::{fall_within, floor_from, living_owner};
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::tree::Instance;
use crate::engine::space::filter::solid_terrain;
use crate::engine::space::index::indexed;
use crate::event::{Gap, Needs};

/// The keys are the root parts of characters.
#[derive(Default)]
struct Footing {
    /// The frame in which it or its floor last changed, and where it spawned.
    unchecked: BTreeMap<Instance, (u64, Vec3)>,
    floors: FxHashMap<Instance, Instance>,
}

/// `changed` are the parts that changed just before `frames` passed.
pub fn record_characters_over_void(scope: &Scope, changed: &FxHashSet<Instance>, frames: Range<u64>) {
    if scope.is_client() || changed.is_empty() && !scope.realm.states.has::<Footing>() {
        return;
    }
    let footing = scope.realm.states.get::<Footing>();
    let Footing { unchecked, floors } = &mut *footing.borrow_mut();
    if !changed.is_empty() {
        let is_disturbed = |root| changed.contains(&root) || floors.get(&root).is_some_and(|it| changed.contains(it));
        for (root, spawn) in spawned_roots(scope, is_disturbed) {
            floors.remove(&root);
            unchecked.insert(root, (frames.start, spawn));
        }
    }
    // Looking for a floor needs the spatial index, so that waits until it could matter.
    unchecked.retain(|&root, &mut (since, spawn)| {
        let Some(workspace) = world_to_leave(scope, root) else { return false };
        let limit = scope.tree().number(workspace, keys::FALLEN_PARTS_DESTROY_HEIGHT);
        let depth = scope.tree().cframe(root, keys::CFRAME).position.y - limit;
        if fall_within(&scope.tree(), workspace, root, frames.end - since) <= depth {
            return true;
        }
        let scene = indexed(scope);
        let (scene, tree) = (scene.borrow(), scope.tree());
        let floor_at = |position: Vec3| floor_from(&scene, &tree, root, position, position.y - limit).map(|it| it.0);
        let body = scene.links.cluster(&tree, root);
        if let Some(floor) = body.parts().find_map(|limb| floor_at(tree.cframe(limb, keys::CFRAME).position)) {
            floors.insert(root, floor);
        } else if floor_at(spawn).is_some() && !body.parts().any(|limb| tree.is_anchored(limb)) {
            _ = scope.gap(Gap::of("Workspace", "FallenPartsDestroyHeight").needing(Needs::Physics));
        }
        false
    });
}

/// The workspace, if this is a living character that has left its spawn, and parts are all that could stop its fall.
fn world_to_leave(scope: &Scope, root: Instance) -> Option<Instance> {
    let tree = scope.tree();
    let may_fall = is_at_spawn(scope, root) == Some(false)
        && tree.is_in_physics_world(root)
        && living_owner(&tree, root).is_some()
        && solid_terrain(&tree).is_none();
    tree.world_of(root).filter(|&world| may_fall && tree.flag(world, keys::FALL_HEIGHT_ENABLED))
}
