//! Contacts that physics would have reported to a `Touched` listener. The simulator fires nothing,
//! so each is a gap, unless the test plays a touch itself.

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::drift::POSITION;
use super::falling::{distance_to_floor, living_owner};
use super::index::indexed;
use super::overlaps::{TOUCH_DEPTH, block_of};
use super::scene::Scene;
use super::solid::Solid;
use crate::engine::context::Context;
use crate::engine::journal::Happening;
use crate::engine::signal::Topic;
use crate::engine::tree::{Instance, Tree};
use crate::engine::world::Scope;

/// How far a falling part is taken to sink into its floor.
const SINKING: f32 = 0.01;

#[derive(Default)]
struct Watched {
    /// Each part that has had a listener, and whether all of them came from the game's own scripts.
    parts: FxHashMap<Instance, bool>,
    /// Those that got one since physics last stepped.
    fresh: Vec<Instance>,
}

/// Each character's root, and where it spawned.
#[derive(Default)]
struct Spawns(FxHashMap<Instance, (Instance, Vec3)>);

pub fn watch_contacts(scope: &Scope, part: Instance) {
    let watched = scope.realm.states.get::<Watched>();
    let mut watched = watched.borrow_mut();
    *watched.parts.entry(part).or_insert(true) &= Context::current(scope).is_boot;
    watched.fresh.push(part);
}

pub fn note_spawn(scope: &Scope, character: Instance, root: Instance) {
    let position = scope.tree().frame(root, "CFrame").position;
    scope.world.states.get::<Spawns>().borrow_mut().0.insert(character, (root, position));
}

pub fn note_missed(scope: &Scope, mut changed: FxHashSet<Instance>, is_first_frame: bool) {
    let Some(watched) = scope.realm.states.existing::<Watched>() else { return };
    changed.extend(watched.borrow_mut().fresh.drain(..));
    let watched = watched.borrow();
    let is_heard = |part| watched.parts.contains_key(&part) && scope.is_heard(part, &Topic::Event("Touched"));
    let can_touch = |tree: &Tree, part| tree.flag(part, "CanTouch") && tree.is_in_workspace(part);
    changed.retain(|&part| (is_heard(part) || !scope.tree().is_anchored(part)) && can_touch(&scope.tree(), part));
    if changed.is_empty() {
        return;
    }
    let scene = indexed(scope);
    let (scene, tree) = (scene.borrow(), scope.tree());
    // Where the game starts things off is no doing of the test's.
    let is_excused = |listener, part| watched.parts[&listener] && is_at_spawn(scope, part).unwrap_or(is_first_frame);
    let is_missed = |listener, other| {
        let counts = |part| can_move(&scene, &tree, part) && !is_excused(listener, part);
        (counts(listener) || counts(other)) && !are_one_body(&scene, &tree, listener, other)
    };
    let missed = changed.into_iter().filter_map(|part| {
        let volume = reach_of(&scene, &tree, part)?;
        let near = scene.parts_near(&tree, &volume).into_iter().filter(|&it| it != part && can_touch(&tree, it));
        let mut pairs = near.flat_map(|other| [(part, other, other), (other, part, other)]);
        pairs.find(|&(listener, toucher, other)| {
            is_heard(listener)
                && !is_excused(listener, part)
                && Solid::of(&tree, other).overlaps(&volume)
                && is_missed(listener, toucher)
        })
    });
    if let Some((listener, ..)) = missed.min() {
        scope.record(Happening::MissedTouch { member: scope.member_name(listener, "Touched") });
    }
}

/// Nothing, for a part that is in no player's character.
fn is_at_spawn(scope: &Scope, part: Instance) -> Option<bool> {
    let (spawns, tree) = (scope.world.states.existing::<Spawns>()?, scope.tree());
    let (root, position) = tree.ancestry(Some(part)).find_map(|above| spawns.borrow().0.get(&above).copied())?;
    Some(tree.frame(root, "CFrame").position.abs_diff_eq(position, SINKING))
}

fn is_adrift(scene: &Scene, tree: &Tree, part: Instance) -> bool {
    !tree.is_anchored(part) && scene.lost(tree, part) & POSITION != 0
}

fn can_move(scene: &Scene, tree: &Tree, part: Instance) -> bool {
    is_adrift(scene, tree, part) || !tree.is_anchored(part) && living_owner(tree, part).is_some()
}

fn are_one_body(scene: &Scene, tree: &Tree, part: Instance, other: Instance) -> bool {
    living_owner(tree, part).is_some_and(|owner| living_owner(tree, other) == Some(owner))
        || scene.links.cluster(tree, part).parts().any(|it| it == other)
}

/// The space that a part fills, with all that it would drop through if it is loose.
fn reach_of(scene: &Scene, tree: &Tree, part: Instance) -> Option<Solid> {
    let solid = Some(Solid::of(tree, part)).filter(Solid::is_finite)?;
    if !is_adrift(scene, tree, part) {
        return Some(solid.grown(-TOUCH_DEPTH));
    }
    let limit = tree.number(tree.world_of(part)?, "FallenPartsDestroyHeight");
    let floor = distance_to_floor(scene, tree, part, limit.into());
    let mut bounds = solid.grown(-TOUCH_DEPTH).bounds();
    bounds.min.y = bounds.min.y.min(floor.map_or(limit, |distance| solid.frame.position.y - distance as f32 - SINKING));
    Some(block_of(bounds))
}
