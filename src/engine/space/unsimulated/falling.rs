//! Parts that Roblox may have removed at `FallenPartsDestroyHeight`. Asking whether one is still there is a gap.

use glam::Vec3;
use parry3d_f64::query::Ray;
use rustc_hash::FxHashSet;

use super::unknown_pose::is_alive;
use crate::engine::core::clock::{FRAME, to_seconds};
use crate::engine::core::context::Context;
use crate::engine::core::signal::Topic;
use crate::engine::core::world::Scope;
use crate::engine::dom::instance::FOUND;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::{Instance, Tree};
use crate::engine::space::collision_groups::Groups;
use crate::engine::space::index::indexed;
use crate::engine::space::kind::Kind;
use crate::engine::space::scene::{self, Scene};
use crate::engine::space::solid::{Solid, widen};
use crate::event::{Gap, Needs};
use crate::vm::Result;

const REMOVAL_EVENTS: [&str; 2] = ["AncestryChanged", "Destroying"];

/// Parts whose removal something other than the game's own scripts would hear of.
#[derive(Default)]
struct Listened {
    all: FxHashSet<Instance>,
    /// The parts in `all` that may be on their way down.
    falling: FxHashSet<Instance>,
}

pub fn bind(api: &mut Api) {
    FOUND.add(check_none_fallen);
    api.class("Instance").guard("Parent", check_not_fallen);
    for event in REMOVAL_EVENTS {
        api.class("BasePart").event_with(event, |scope, this| {
            if !Context::current(scope).is_boot {
                scene::note_use(scope);
                let listened = scope.realm.states.get::<Listened>();
                listened.borrow_mut().all.insert(this);
                listened.borrow_mut().falling.insert(this);
            }
            Ok(())
        });
    }
}

/// The simulator removes no fallen part. If a test listens for a removal, this records a gap once Roblox would have
/// made it.
pub fn record_unheard_removals(scope: &Scope, changed: &FxHashSet<Instance>) {
    let Some(listened) = scope.realm.states.existing::<Listened>() else { return };
    let Listened { all, falling } = &mut *listened.borrow_mut();
    falling.extend(changed.iter().filter(|part| all.contains(part)));
    falling.retain(|&part| {
        let is_heard = |event: &&'static str| scope.is_heard(part, &Topic::Event(event));
        let Some(event) = REMOVAL_EVENTS.into_iter().find(is_heard) else { return false };
        let Some(fall) = Fall::of(scope, part) else { return false };
        if fall.has_left_world(scope) {
            _ = scope.gap(scope.member_of(part, event).needing(Needs::Physics));
        }
        !fall.is_long_enough
    });
}

/// Checks each instance that a script is about to be given from below `root`.
fn check_none_fallen(scope: &Scope, listed: &[Instance], root: Option<Instance>) -> Result<()> {
    let may_hold_fallen = scope.world.clock.now() >= FRAME
        && root.is_none_or(|root| {
            root == Instance::GAME
                || scope.tree().kind(root) == Kind::Workspace
                || scope.tree().is_in_physics_world(root)
        });
    if may_hold_fallen { listed.iter().try_for_each(|&it| check_not_fallen(scope, it)) } else { Ok(()) }
}

/// It is a gap if Roblox may have removed this part or model. A model is removed with the last of its parts.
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
        return Err(scope.gap(scope.member_of(instance, "Parent").needing(Needs::Physics)));
    }
    Ok(())
}

fn may_have_fallen(scope: &Scope, part: Instance) -> bool {
    Fall::of(scope, part).is_some_and(|fall| fall.has_left_world(scope))
}

/// What a part has done since its place was last known.
struct Fall {
    part: Instance,
    workspace: Instance,
    released: u64,
    /// From where it was down to `FallenPartsDestroyHeight`.
    depth: f32,
    is_long_enough: bool,
}

impl Fall {
    fn of(scope: &Scope, part: Instance) -> Option<Self> {
        let (scene, tree) = (scene::current(scope), scope.tree());
        let frames = scene.borrow().loose_frames(&tree, part)?;
        let workspace = tree.world_of(part).filter(|&world| tree.flag(world, keys::FALL_HEIGHT_ENABLED))?;
        let depth =
            tree.cframe(part, keys::CFRAME).position.y - tree.number(workspace, keys::FALLEN_PARTS_DESTROY_HEIGHT);
        let is_long_enough = fall_within(&tree, workspace, part, frames.end - frames.start) > depth;
        Some(Self { part, workspace, released: frames.start, depth, is_long_enough })
    }

    fn has_left_world(&self, scope: &Scope) -> bool {
        self.is_long_enough && !lands(scope, self)
    }
}

/// How far a part drops in so many frames, with nothing in its way.
pub fn fall_within(tree: &Tree, workspace: Instance, part: Instance, frames: u64) -> f32 {
    let seconds = to_seconds(frames * FRAME) as f32;
    (tree.number(workspace, keys::GRAVITY) * seconds.powi(2) / 2.0 - tree.vector(part, keys::VELOCITY).y * seconds)
        .max(0.0)
}

/// Whether a part, or one that is joined to it, drops straight onto something anchored that was there in time.
fn lands(scope: &Scope, &Fall { part, workspace, released, depth, .. }: &Fall) -> bool {
    let scene = indexed(scope);
    let (scene, tree) = (scene.borrow(), scope.tree());
    let is_caught = |part| {
        let was_in_time = |(floor, distance)| {
            fall_within(&tree, workspace, part, scene.unknown_poses.arrival_of(floor).saturating_sub(released))
                <= distance
        };
        tree.flag(part, keys::CAN_COLLIDE)
            && tree.vector(part, keys::VELOCITY).with_y(0.0) == Vec3::ZERO
            && floor_under(&scene, &tree, part, depth).is_some_and(was_in_time)
    };
    scene.links.cluster(&tree, part).parts().any(is_caught)
}

/// The anchored part that would stop a part within `depth`, and its distance from that part's centre.
pub fn floor_under(scene: &Scene, tree: &Tree, part: Instance, depth: f32) -> Option<(Instance, f32)> {
    floor_from(scene, tree, part, tree.cframe(part, keys::CFRAME).position, depth)
}

/// As [`floor_under`], if the part were at `position`.
pub fn floor_from(scene: &Scene, tree: &Tree, part: Instance, position: Vec3, depth: f32) -> Option<(Instance, f32)> {
    let ray = Ray::new(widen(position), widen(Vec3::NEG_Y));
    let groups = Groups::of(tree, tree.world_of(part).filter(|_| depth > 0.0)?);
    let is_floor = |it| {
        it != part
            && tree.is_anchored(it)
            && tree.flag(it, keys::CAN_COLLIDE)
            && tree.is_in_physics_world(it)
            && groups.collide(&tree.group_of(part), &tree.group_of(it))
    };
    let distance_to = |it| is_floor(it).then(|| Some(Solid::of(tree, it).meet_ray(&ray, depth.into())?.distance))?;
    let floor = scene.nearest_along(tree, (&ray, depth.into()), Vec3::ZERO, distance_to)?;
    Some((floor, distance_to(floor)? as f32))
}

/// The model with a living humanoid that a part is in.
pub fn living_owner(tree: &Tree, part: Instance) -> Option<Instance> {
    tree.ancestry(Some(part)).find(|&above| tree.kind(above) == Kind::Model && is_alive(tree, above))
}

/// A character that is put below the limit would lose its parts and die, in an order that only the engine knows.
pub fn record_fallen_characters(scope: &Scope, changed: &FxHashSet<Instance>) {
    let Some(workspace) = scope.find_service("Workspace").filter(|_| !changed.is_empty()) else { return };
    let (scene, tree) = (scene::current(scope), scope.tree());
    let limit = tree.number(workspace, keys::FALLEN_PARTS_DESTROY_HEIGHT);
    let has_fallen = |&part: &Instance| {
        tree.cframe(part, keys::CFRAME).position.y < limit
            && !tree.is_anchored(part)
            && tree.is_in_physics_world(part)
            && living_owner(&tree, part).is_some()
            && !scene.borrow().links.cluster(&tree, part).parts().any(|it| tree.is_anchored(it))
    };
    if tree.get_stored(workspace, keys::FALL_HEIGHT_ENABLED) != Some(false) && changed.iter().any(has_fallen) {
        _ = scope.gap(Gap::of("Workspace", "FallenPartsDestroyHeight").needing(Needs::Physics));
    }
}
