//! Touches that physics would have reported to a listener, or that Roblox itself would have acted on, as a seat does.
//! The simulator fires nothing, so each is a gap, unless the test plays that touch itself.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::falling::{floor_under, living_owner};
use super::unknown_pose::POSITION;
use crate::engine::core::context::Context;
use crate::engine::core::journal::Happening;
use crate::engine::core::world::Scope;
use crate::engine::datatypes::CFrame;
use crate::engine::dom::keys;
use crate::engine::dom::tree::{Instance, Tree};
use crate::engine::space::index::indexed;
use crate::engine::space::overlaps::{TOUCH_DEPTH, block_of};
use crate::engine::space::scene::{Scene, note_use};
use crate::engine::space::solid::{Bounds, Solid};
use crate::engine::space::touches::{hears_touches, response_of};

/// How far a falling part is taken to sink into its floor.
const SINKING: f32 = 0.01;
/// How far above a listener anything that could drop onto it is looked for.
const SKY: f32 = 100_000.0;

#[derive(Default)]
struct Watched {
    /// Each part or humanoid that has had a listener, and whether all came from the game's own scripts.
    listeners: FxHashMap<Instance, bool>,
    has_humanoids: bool,
    /// The parts that have gained a listener since physics last stepped.
    fresh: Vec<Instance>,
    /// Where each part with a listener was last seen, and its size.
    places: FxHashMap<Instance, (CFrame, Vec3)>,
    /// By floor: the parts that would drop further if it went away.
    supported: FxHashMap<Instance, FxHashSet<Instance>>,
}

/// Each character's root, and where it spawned.
#[derive(Default)]
struct Spawns(FxHashMap<Instance, (Instance, Vec3)>);

/// `listener` is a part, or the humanoid of those parts.
pub fn watch_contacts(scope: &Scope, listener: Instance, parts: &[Instance]) {
    note_use(scope);
    let watched = scope.realm.states.get::<Watched>();
    let mut watched = watched.borrow_mut();
    *watched.listeners.entry(listener).or_insert(true) &= Context::current(scope).is_boot;
    watched.has_humanoids |= parts != [listener];
    watched.fresh.extend(parts);
}

pub fn note_spawn(scope: &Scope, character: Instance, root: Instance) {
    let position = scope.tree().cframe(root, keys::CFRAME).position;
    scope.world.states.get::<Spawns>().borrow_mut().0.insert(character, (root, position));
}

/// Each player's character's root that `is_wanted`, and where it spawned.
pub(super) fn spawned_roots(scope: &Scope, is_wanted: impl Fn(Instance) -> bool) -> Vec<(Instance, Vec3)> {
    let Some(spawns) = scope.world.states.existing::<Spawns>() else { return Vec::new() };
    spawns.borrow().0.values().copied().filter(|&(root, _)| is_wanted(root)).collect()
}

pub fn record_missed_touches(scope: &Scope, mut changed: FxHashSet<Instance>, is_first_frame: bool) {
    let has_characters = || !scope.is_client() && scope.world.states.has::<Spawns>();
    if !scope.realm.states.has::<Watched>() && !has_characters() {
        return;
    }
    let watched = scope.realm.states.get::<Watched>();
    let watched = &mut *watched.borrow_mut();
    let unsupported: Vec<_> = changed.iter().filter_map(|floor| watched.supported.remove(floor)).flatten().collect();
    changed.extend(watched.fresh.drain(..).chain(unsupported));
    changed.retain(|&part| {
        let tree = scope.tree();
        let may_meet_something = || !watched.listeners.is_empty() || is_at_spawn(scope, part) == Some(false);
        (listeners_of(scope, watched, part).next().is_some() || !tree.is_anchored(part) && may_meet_something())
            && can_touch(&tree, part)
    });
    if changed.is_empty() {
        return;
    }
    let scene = indexed(scope);
    let (scene, tree) = (scene.borrow(), scope.tree());
    let (drops, bodies, missed) = Default::default();
    let mut search = Search { scope, scene: &scene, tree: &tree, watched, is_first_frame, drops, bodies, missed };
    changed.into_iter().for_each(|part| _ = search.look_around(part));
    for (reached, listener) in search.missed {
        scope.record(Happening::MissedTouch { gap: scope.member_of(listener, "Touched"), reached });
    }
}

/// The part and its humanoid, where scripts listen to their touches.
fn listeners_of(scope: &Scope, watched: &Watched, part: Instance) -> impl Iterator<Item = Instance> {
    let humanoid = || scope.humanoid_in(scope.parent_of(part)?);
    let candidates = std::iter::once(part).chain(watched.has_humanoids.then(humanoid).flatten());
    candidates.filter(move |&it| watched.listeners.contains_key(&it) && hears_touches(scope, it))
}

fn can_touch(tree: &Tree, part: Instance) -> bool {
    tree.flag(part, keys::CAN_TOUCH) && tree.is_in_physics_world(part)
}

/// Whether a part's character is still where it spawned. `None` for a part that is in no player's character.
pub(super) fn is_at_spawn(scope: &Scope, part: Instance) -> Option<bool> {
    let (spawns, tree) = (scope.world.states.existing::<Spawns>()?, scope.tree());
    let (root, position) = tree.ancestry(Some(part)).find_map(|above| spawns.borrow().0.get(&above).copied())?;
    Some(tree.cframe(root, keys::CFRAME).position.abs_diff_eq(position, SINKING))
}

/// One frame's look for contacts.
struct Search<'a> {
    scope: &'a Scope<'a>,
    scene: &'a Scene,
    tree: &'a Tree,
    watched: &'a mut Watched,
    is_first_frame: bool,
    /// By living character: its floor, and how far it would drop.
    drops: FxHashMap<Instance, (Option<Instance>, f32)>,
    /// By part: those that are joined to it.
    bodies: FxHashMap<Instance, Rc<FxHashSet<Instance>>>,
    /// The listeners that missed a touch. The key is what the test must play a touch of instead, or `None` if any touch
    /// will do.
    missed: BTreeMap<Option<Instance>, Instance>,
}

impl Search<'_> {
    /// Notes who would have heard of the contacts of a part that has just changed.
    fn look_around(&mut self, part: Instance) -> Option<()> {
        let (reach, is_heard) = (self.reach_of(part)?, listeners_of(self.scope, self.watched, part).next().is_some());
        let place = (self.tree.cframe(part, keys::CFRAME), self.tree.vector(part, keys::SIZE));
        let has_moved = is_heard && self.watched.places.insert(part, place).is_some_and(|old| old != place);
        let is_still = !self.can_move(part);
        let is_thrust = has_moved && is_still;
        let mut column = reach.bounds();
        column.max.y += if is_heard { SKY } else { 0.0 };
        let mut others = self.scene.parts_near(self.tree, &block_of(column));
        others.retain(|&other| !is_still || self.can_move(other));
        for other in others {
            for (touched, toucher) in [(part, other), (other, part)] {
                let Some(hearer) = self.hearer(touched, toucher, part, is_thrust) else { continue };
                let to_play = self.to_play(hearer, touched, toucher);
                if to_play.iter().any(|it| !self.missed.contains_key(it))
                    && can_touch(self.tree, other)
                    && !self.are_one_body(part, other)
                    && self.reach_of(other).is_some_and(|it| it.overlaps(&reach))
                {
                    self.missed.extend(to_play.map(|it| (it, hearer)));
                }
            }
        }
        Some(())
    }

    /// Whose touches a test must play to make up for a contact: the listener's, and each loose part's.
    fn to_play(&self, hearer: Instance, part: Instance, toucher: Instance) -> [Option<Instance>; 3] {
        let is_in_body = |it| {
            is_at_spawn(self.scope, it).is_some()
                || self.scope.parent_of(it).and_then(|model| self.scope.humanoid_in(model)).is_some()
        };
        let loose = [part, toucher].map(|it| (self.has_unknown_position(it) && !is_in_body(it)).then_some(it));
        let is_brought = is_at_spawn(self.scope, toucher) == Some(false) && living_owner(self.tree, toucher).is_some();
        [(is_brought || loose != [None; 2]).then_some(hearer), loose[0], loose[1]]
    }

    /// Who would hear of `toucher` meeting `part`. `is_thrust` says that `changed` has a listener, and that a script
    /// has moved it.
    fn hearer(&self, part: Instance, toucher: Instance, changed: Instance, is_thrust: bool) -> Option<Instance> {
        // The test did not cause the touches that a game starts with: in its first frame, or of a character on its
        // spawn.
        let is_at_start = |it| !is_thrust && is_at_spawn(self.scope, it).unwrap_or(self.is_first_frame);
        let hears = |is_games: bool| {
            let is_excused = |it| is_games && is_at_start(it);
            !is_excused(changed) && [part, toucher].into_iter().any(|it| self.can_move(it) && !is_excused(it))
        };
        let listener = listeners_of(self.scope, self.watched, part).find(|it| hears(self.watched.listeners[it]));
        listener.or_else(|| response_of(self.scope, part, toucher).filter(|_| hears(true)).map(|_| part))
    }

    fn has_unknown_position(&self, part: Instance) -> bool {
        !self.tree.is_anchored(part) && self.scene.unknown_of(self.tree, part) & POSITION != 0
    }

    fn can_move(&self, part: Instance) -> bool {
        self.has_unknown_position(part) || !self.tree.is_anchored(part) && living_owner(self.tree, part).is_some()
    }

    fn are_one_body(&mut self, part: Instance, other: Instance) -> bool {
        living_owner(self.tree, part).is_some_and(|owner| living_owner(self.tree, other) == Some(owner))
            || self.body_of(part).contains(&other)
    }

    fn body_of(&mut self, part: Instance) -> &FxHashSet<Instance> {
        if !self.bodies.contains_key(&part) {
            let body = Rc::new(FxHashSet::from_iter(self.scene.links.cluster(self.tree, part).parts()));
            // An anchored part may hold several separate bodies, so it never shares its entry with another part.
            let is_alike = |it: Instance| it == part || !self.tree.is_anchored(part) && !self.tree.is_anchored(it);
            self.bodies.extend(body.iter().filter(|&&it| is_alike(it)).map(|&it| (it, body.clone())));
        }
        &self.bodies[&part]
    }

    /// The space that a part fills, with all that it would drop through.
    fn reach_of(&mut self, part: Instance) -> Option<Solid> {
        let solid = Some(Solid::of(self.tree, part)).filter(Solid::is_finite)?;
        let (floor, drop) = match living_owner(self.tree, part) {
            _ if self.has_unknown_position(part) && !self.tree.flag(part, keys::CAN_COLLIDE) => {
                (None, self.depth_below(part))
            }
            _ if self.has_unknown_position(part) => self.drop_from(part, solid.bounds()),
            Some(character) if !self.tree.is_anchored(part) => self.drop_of(character, part),
            _ => return Some(solid.grown(-TOUCH_DEPTH)),
        };
        if let Some(floor) = floor {
            self.watched.supported.entry(floor).or_default().insert(part);
        }
        let mut bounds = solid.grown(-TOUCH_DEPTH).bounds();
        bounds.min.y -= drop;
        Some(block_of(bounds))
    }

    /// A character stands where it was put, but in Roblox it would come down on its feet.
    fn drop_of(&mut self, character: Instance, limb: Instance) -> (Option<Instance>, f32) {
        if let Some(&known) = self.drops.get(&character) {
            return known;
        }
        let limbs = || self.tree.children_of_class(character, "BasePart");
        let root = self.tree.best_root(limbs()).unwrap_or(limb);
        let bounds = |part| Solid::of(self.tree, part).bounds();
        let body = limbs().map(bounds).fold(bounds(root), Bounds::union);
        let drop = if self.tree.is_anchored(root) { (None, 0.0) } else { self.drop_from(root, body) };
        *self.drops.entry(character).or_insert(drop)
    }

    /// The floor under a part, and how far its body would drop.
    fn drop_from(&self, part: Instance, body: Bounds) -> (Option<Instance>, f32) {
        let depth = self.depth_below(part);
        let Some((floor, distance)) = floor_under(self.scene, self.tree, part, depth) else { return (None, depth) };
        let above_feet = self.tree.cframe(part, keys::CFRAME).position.y - body.min.y;
        (Some(floor), (distance - above_feet).max(0.0) + SINKING)
    }

    fn depth_below(&self, part: Instance) -> f32 {
        let limit =
            self.tree.world_of(part).map_or(0.0, |world| self.tree.number(world, keys::FALLEN_PARTS_DESTROY_HEIGHT));
        (self.tree.cframe(part, keys::CFRAME).position.y - limit).max(0.0)
    }
}
