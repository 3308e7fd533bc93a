//! The edge of physics, which is not simulated. Once a frame has passed over a part that nothing holds,
//! its place and speed are lost, until a script sets them again. Reading what is lost is a gap.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::assembly_of;
use super::falling::check_not_fallen;
use super::kind::Kind;
use super::links::Links;
use super::mass::assembly_center;
use super::scene::PlaceSpace;
use super::scene::{self, Scene};
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::{Instance, Tree};
use crate::engine::dom::value::Value;
use crate::engine::network::replication::POSE_ARRIVING;
use crate::event::Needs;
use crate::vm::Result;
use crate::vm::Share;

/// A bit for each thing about a part that only physics could tell.
pub type Lost = u8;
pub const POSITION: Lost = 1;
pub const ROTATION: Lost = 2;
pub const POSE: Lost = POSITION | ROTATION;
const SPEED: Lost = 4;
const SPIN: Lost = 8;
const EVERYTHING: Lost = POSE | SPEED | SPIN;

const MOVERS: [&str; 7] =
    ["AlignOrientation", "AlignPosition", "AngularVelocity", "LineForce", "LinearVelocity", "Torque", "VectorForce"];

pub fn bind(api: &mut Api) {
    POSE_ARRIVING.add(regain_pose);
    api.class("BasePart")
        .guard("CFrame", |scope, this| check(scope, this, POSE, this, "CFrame"))
        .guard("Position", |scope, this| check(scope, this, POSITION, this, "Position"))
        .guard("Orientation", |scope, this| check(scope, this, ROTATION, this, "Orientation"))
        .guard("Rotation", |scope, this| check(scope, this, ROTATION, this, "Rotation"))
        .alias("AssemblyLinearVelocity", "Velocity")
        .alias("AssemblyAngularVelocity", "RotVelocity")
        .guard("Velocity", |scope, this| check(scope, this, SPEED, this, "Velocity"))
        .guard("RotVelocity", |scope, this| check(scope, this, SPIN, this, "RotVelocity"))
        .guard("AssemblyLinearVelocity", |scope, this| check(scope, this, SPEED, this, "AssemblyLinearVelocity"))
        .guard("AssemblyAngularVelocity", |scope, this| check(scope, this, SPIN, this, "AssemblyAngularVelocity"))
        .setter("Velocity", |scope, this, value| set_velocity(scope, this, "Velocity", SPEED, &value))
        .setter("RotVelocity", |scope, this, value| set_velocity(scope, this, "RotVelocity", SPIN, &value))
        .setter("Anchored", |scope, this, value| {
            if value == false.into() && scope.tree().is_anchored(this) {
                scene::settled_for(scope, this).borrow_mut().unsettle_joints_of(&scope.tree(), this);
            }
            scope.store_value(this, keys::ANCHORED, value)
        })
        .method("GetVelocityAtPosition", |scope, this| {
            check(scope, this, EVERYTHING, this, "GetVelocityAtPosition")?;
            let arm = scope.arg::<glam::Vec3>(2)? - assembly_center(scope, this)?;
            let tree = scope.tree();
            scope.ret(tree.vector(this, keys::VELOCITY) + tree.vector(this, keys::ROT_VELOCITY).cross(arm))
        });
}

fn set_velocity(scope: &Scope, part: Instance, name: &str, known: Lost, value: &Value) -> Result<()> {
    check_not_fallen(scope, part)?;
    assembly_of(scope, part).parts().try_for_each(|part| {
        scene::current(scope).borrow_mut().set_lost(&scope.tree(), part, known, 0);
        scope.store_named(part, name, value.clone())
    })
}

fn check(scope: &Scope, part: Instance, needed: Lost, owner: Instance, member: &str) -> Result<()> {
    let lost_in = |realm: &Scope| scene::settled_for(realm, part).borrow().lost(&realm.tree(), part);
    // What the server has lost, it cannot have told a client.
    let server = scope.is_client().then(|| scope.server()).filter(|server| server.present(part).is_ok());
    let lost = lost_in(scope) | server.as_ref().map_or(0, lost_in);
    if lost & needed == 0 {
        return Ok(());
    }
    Err(scope.gap(scope.member_of(owner, member).needing(Needs::Physics)))
}

/// Brings a part's `CFrame` up to date. If physics would have moved it, `member` of `owner` is a gap.
pub fn check_placed(scope: &Scope, part: Instance, owner: Instance, member: &str) -> Result<()> {
    check(scope, part, POSE, owner, member)
}

/// The server has told this client where a part is.
fn regain_pose(scope: &Scope, part: Instance) {
    // A scene that is not in use has lost nothing.
    if scene::is_in_use(scope) {
        scene::current(scope).borrow_mut().set_lost(&scope.tree(), part, POSE, 0);
    }
}

#[derive(Default)]
pub struct Drift {
    /// The parts that may have come loose since physics last stepped.
    pub recheck: FxHashSet<Instance>,
    /// Every other part that has ever changed. The rest are as loose as the place made them.
    states: FxHashMap<Instance, Lost>,
    /// Those in `states` that are in the workspace, in an unknown place.
    astray: BTreeSet<Instance>,
    /// The frame in which each part last came loose from a known place. For the place's own, that is 0.
    released: FxHashMap<Instance, u64>,
    /// The frame in which a part whose place is unknown was anchored, held or taken out of the workspace.
    caught: FxHashMap<Instance, u64>,
    /// The frame in which a part last got a new ancestor, if one has passed.
    pub arrivals: FxHashMap<Instance, u64>,
}

impl Drift {
    fn lost(&self, tree: &Tree, frame: u64, part: Instance) -> Lost {
        self.states.get(&part).copied().unwrap_or_else(|| {
            let may_be_loose = frame > 0 && tree.template().has(part) && !tree.untouched().is_anchored(part);
            if may_be_loose && loose_in_place(tree).contains(&part) { EVERYTHING } else { 0 }
        })
    }

    fn set(&mut self, part: Instance, lost: Lost) {
        self.states.insert(part, lost);
        if lost & POSE == 0 {
            self.astray.remove(&part)
        } else {
            self.astray.insert(part)
        };
    }

    /// For a part that a joint has just placed by another.
    pub fn copy_pose(&mut self, tree: &Tree, frame: u64, from: Instance, to: Instance) {
        self.set(to, self.lost(tree, frame, to) & !POSE | self.lost(tree, frame, from) & POSE);
    }

    /// Keeps a lost part among those that queries must fear only while it is in the workspace.
    pub fn track(&mut self, tree: &Tree, part: Instance) {
        if self.states.get(&part).is_some_and(|lost| lost & POSE != 0) {
            if tree.is_in_workspace(part) {
                self.astray.insert(part)
            } else {
                self.astray.remove(&part)
            };
        }
    }

    pub fn has_released_any(&self, tree: &Tree) -> bool {
        !self.released.is_empty() || !loose_in_place(tree).is_empty()
    }

    pub fn arrival_of(&self, part: Instance) -> u64 {
        self.arrivals.get(&part).copied().unwrap_or(0)
    }

    pub fn changed_parts(&self) -> impl Iterator<Item = Instance> {
        self.states.keys().chain(&self.recheck).copied()
    }
}

impl Scene {
    pub fn lost(&self, tree: &Tree, part: Instance) -> Lost {
        self.drift.lost(tree, self.frame, part)
    }

    /// Replaces the bits of `mask`.
    pub fn set_lost(&mut self, tree: &Tree, part: Instance, mask: Lost, lost: Lost) {
        let old = self.lost(tree, part);
        if old & mask != lost {
            self.drift.set(part, old & !mask | lost);
        }
        self.drift.recheck.insert(part);
    }

    /// The parts whose place is unknown. Some may have left the workspace.
    pub fn astray<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = Instance> {
        let Drift { states, astray, .. } = &self.drift;
        let place = (self.frame > 0).then(|| loose_in_place(tree)).into_iter().flatten();
        astray.iter().chain(place.filter(|part| !states.contains_key(part))).copied()
    }

    /// Returns the parts that have changed since it last did so.
    pub fn release_loose_parts(&mut self, tree: &Tree) -> FxHashSet<Instance> {
        let mut changed = std::mem::take(&mut self.drift.recheck);
        changed.retain(|&part| tree.kind(part) == Kind::Part);
        for &part in &changed {
            let lost = self.lost(tree, part);
            self.drift.set(part, lost);
            self.drift.track(tree, part);
            if lost & POSITION != 0 {
                self.drift.caught.entry(part).or_insert(self.frame);
            }
        }
        let Self { links, drift, frame, .. } = self;
        judge(tree, links, changed.iter().copied(), |part, is_loose| {
            let lost = drift.lost(tree, *frame, part);
            if is_loose && lost & POSITION == 0 {
                drift.released.insert(part, *frame);
            }
            if is_loose {
                drift.caught.remove(&part);
            } else if lost & POSITION != 0 {
                drift.caught.entry(part).or_insert(*frame);
            }
            drift.set(part, if is_loose { EVERYTHING } else { lost });
        });
        changed
    }

    /// The frames for which a part has been loose since its place was last known.
    pub fn frames_adrift(&self, tree: &Tree, part: Instance) -> Option<Range<u64>> {
        let Drift { released, caught, .. } = &self.drift;
        let frames = || {
            let start = released.get(&part).copied().unwrap_or(0);
            start..caught.get(&part).map_or(self.frame, |&frame| frame.max(start))
        };
        (self.lost(tree, part) & POSITION != 0).then(frames)
    }
}

fn loose_in_place(tree: &Tree) -> &BTreeSet<Instance> {
    tree.template().states.get::<PlaceSpace>().loose.get_or_share(|| {
        let (tree, mut loose) = (tree.untouched(), BTreeSet::new());
        judge(&tree, &Links::default(), tree.parts_in(Instance::GAME), |part, is_loose| {
            loose.extend(is_loose.then_some(part));
        });
        loose
    })
}

/// Says whether physics would move each unanchored one of `parts` in the workspace, and all that are joined to it.
fn judge(tree: &Tree, links: &Links, parts: impl Iterator<Item = Instance>, mut tell: impl FnMut(Instance, bool)) {
    let (mut judged, mut characters) = (FxHashSet::default(), FxHashMap::default());
    let mut is_in_character = |part| {
        let mut models = tree.ancestry(Some(part)).filter(|&above| tree.kind(above) == Kind::Model);
        models.any(|model| *characters.entry(model).or_insert_with(|| is_alive(tree, model)))
    };
    for part in parts {
        if !tree.is_anchored(part) && !judged.contains(&part) && tree.is_in_workspace(part) {
            let cluster = links.cluster(tree, part);
            let is_held = cluster.parts().any(|part| tree.is_anchored(part))
                || cluster.parts().any(&mut is_in_character)
                    && !cluster.parts().any(|part| is_pushed(tree, links, part));
            judged.extend(cluster.parts());
            cluster.parts().for_each(|part| tell(part, !is_held));
        }
    }
}

/// Whether a script has given a part a speed, or something that applies a force.
fn is_pushed(tree: &Tree, links: &Links, part: Instance) -> bool {
    let is_mover = |joint| {
        MOVERS.contains(&tree.node(joint).class.name) && tree.flag(joint, keys::ENABLED) && tree.is_in_workspace(joint)
    };
    [keys::VELOCITY, keys::ROT_VELOCITY].into_iter().any(|name| tree.vector(part, name) != glam::Vec3::ZERO)
        || tree.children_of_class(part, "BodyMover").next().is_some()
        || links.around(tree, part).any(is_mover)
}

/// Whether a humanoid holds a model up.
pub fn is_alive(tree: &Tree, model: Instance) -> bool {
    tree.children_of_class(model, "Humanoid").any(|humanoid| {
        let health = tree.held(humanoid, keys::HEALTH_XML);
        health.is_some_and(|health| health > 0.0) && tree.flag(humanoid, keys::EVALUATE_STATE_MACHINE)
    })
}
