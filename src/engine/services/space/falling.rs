//! Parts that Roblox may have removed at `FallenPartsDestroyHeight`. Asking whether one is still there is a gap.

use glam::Vec3;
use parry3d_f64::query::Ray;
use rustc_hash::FxHashSet;

use super::drift::is_alive;
use super::index::indexed;
use super::kind::Kind;
use super::scene::{self, Scene};
use super::solid::{Solid, widen};
use crate::engine::clock::{FRAME, to_seconds};
use crate::engine::reflection::Api;
use crate::engine::tree::{Instance, Tree};
use crate::engine::world::Scope;
use crate::vm::Result;

pub fn bind(api: &mut Api) {
    api.class("Instance").guard("Parent", check_not_fallen);
}

/// For a list of what is below `root`.
pub fn check_none_fallen(scope: &Scope, root: Instance, listed: &[Instance]) -> Result<()> {
    let may_hold_fallen =
        root == Instance::GAME || scope.tree().kind(root) == Kind::Workspace || scope.tree().is_in_workspace(root);
    if may_hold_fallen { listed.iter().try_for_each(|&it| check_not_fallen(scope, it)) } else { Ok(()) }
}

/// A model goes with the last of its parts.
pub fn check_not_fallen(scope: &Scope, instance: Instance) -> Result<()> {
    if scope.world.clock.now() < FRAME || !matches!(scope.tree().kind(instance), Kind::Part | Kind::Model) {
        return Ok(());
    }
    // The server's removal is the one that replicates.
    let server = scope.is_client().then(|| scope.server()).filter(|server| server.present(instance).is_ok());
    let realm = server.as_ref().unwrap_or(scope);
    // The first part nearly always settles it, which spares listing a large model.
    let first = realm.tree().parts_in(instance).next();
    let all_parts = || realm.tree().parts_in(instance).collect::<Vec<_>>();
    if first.is_some_and(|first| may_have_fallen(realm, first))
        && (first == Some(instance) || all_parts().into_iter().all(|part| may_have_fallen(realm, part)))
    {
        return Err(scope.gap(scope.member_name(instance, "Parent")));
    }
    Ok(())
}

fn may_have_fallen(scope: &Scope, part: Instance) -> bool {
    let scene = scene::current(scope);
    let Some(frames) = scene.borrow().frames_adrift(&scope.tree(), part) else { return false };
    let Some(workspace) = scope.find_service("Workspace") else { return false };
    let setting = |name| scope.tree().held::<f64>(workspace, name).unwrap_or_default();
    let (seconds, limit) = (to_seconds(frames * FRAME), setting("FallenPartsDestroyHeight"));
    let height = f64::from(scope.tree().frame(part, "CFrame").position.y);
    let rise =
        f64::from(scope.tree().vector(part, "Velocity").y) * seconds - setting("Gravity") * seconds.powi(2) / 2.0;
    height + rise.min(0.0) < limit
        && scope.tree().held(workspace, "FallHeightEnabled") != Some(false)
        && { scene.borrow().is_loose(&scope.tree(), part) }
        && !lands(scope, part, limit)
}

/// Whether a part, or one that is joined to it, drops straight onto something anchored.
fn lands(scope: &Scope, part: Instance, limit: f64) -> bool {
    let scene = indexed(scope);
    let (scene, tree) = (scene.borrow(), scope.tree());
    let is_caught = |part| {
        tree.vector(part, "Velocity").with_y(0.0) == Vec3::ZERO
            && distance_to_floor(&scene, &tree, part, limit).is_some()
    };
    scene.links.cluster(&tree, part).parts().any(is_caught)
}

/// From the centre of a part down to something anchored that would stop it, above the height `limit`.
pub fn distance_to_floor(scene: &Scene, tree: &Tree, part: Instance, limit: f64) -> Option<f64> {
    let origin = widen(tree.frame(part, "CFrame").position);
    let (ray, reach) = (Ray::new(origin, widen(Vec3::NEG_Y)), origin.y - limit);
    let is_floor = |it| tree.is_anchored(it) && tree.flag(it, "CanCollide") && tree.is_in_workspace(it);
    let distance_to = |it| is_floor(it).then(|| Some(Solid::of(tree, it).meet_ray(&ray, reach)?.distance))?;
    let can_land = tree.flag(part, "CanCollide") && reach > 0.0;
    can_land.then(|| scene.nearest_along(tree, (&ray, reach), Vec3::ZERO, distance_to))?.and_then(distance_to)
}

/// The model with a living humanoid that a part is in.
pub fn living_owner(tree: &Tree, part: Instance) -> Option<Instance> {
    tree.ancestry(Some(part)).find(|&above| tree.kind(above) == Kind::Model && is_alive(tree, above))
}

/// A character that is put below the limit would lose its parts and die, in an order that only the engine knows.
pub fn mark_fallen_characters(scope: &Scope, changed: &FxHashSet<Instance>) {
    let Some(workspace) = scope.find_service("Workspace").filter(|_| !changed.is_empty()) else { return };
    let (scene, tree) = (scene::current(scope), scope.tree());
    let limit = tree.number(workspace, "FallenPartsDestroyHeight");
    let has_fallen = |&part: &Instance| {
        tree.frame(part, "CFrame").position.y < limit
            && !tree.is_anchored(part)
            && tree.is_in_workspace(part)
            && living_owner(&tree, part).is_some()
            && !scene.borrow().links.cluster(&tree, part).parts().any(|it| tree.is_anchored(it))
    };
    if tree.held(workspace, "FallHeightEnabled") != Some(false) && changed.iter().any(has_fallen) {
        _ = scope.gap("Workspace.FallenPartsDestroyHeight");
    }
}
