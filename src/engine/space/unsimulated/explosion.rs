//! An `Explosion` that would push parts or break joints is a gap. One with no pressure and no joint radius is only a
//! visual effect, and is allowed.

use crate::engine::core::scheduler::Queue;
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::{Api, Move};
use crate::engine::dom::tree::Instance;
use crate::event::{Gap, Needs};

/// A flag on a realm that has created an `Explosion`.
#[derive(Default)]
struct HasMadeOne;

/// Whether the place has an `Explosion` to begin with.
struct IsInPlace(bool);

pub fn bind(api: &mut Api) {
    api.class("Explosion")
        .after_create(|scope, _| scope.realm.states.mark::<HasMadeOne>())
        .after_move(|scope, moved| watch(scope, moved.instance));
    api.after_move_of_subtree("Explosion", watch_those_inside);
}

fn may_have_any(scope: &Scope) -> bool {
    let place = &scope.world.template;
    let is_in_place = || IsInPlace(place.instances_of("Explosion").next().is_some());
    scope.realm.states.has::<HasMadeOne>() || place.states.get_or_make(is_in_place).0
}

fn watch_those_inside(scope: &Scope, &Move { instance, from, to, .. }: &Move) {
    let has_entered = || scope.is_inside_workspace(instance) && !from.is_some_and(|old| scope.is_inside_workspace(old));
    if to.is_some() && scope.tree().node(instance).has_children() && may_have_any(scope) && has_entered() {
        let is_explosion = |&it: &Instance| scope.class_of(it).name == "Explosion";
        let nested: Vec<_> = scope.tree().subtree(instance).skip(1).filter(is_explosion).collect();
        nested.into_iter().for_each(|explosion| watch(scope, explosion));
    }
}

fn watch(scope: &Scope, instance: Instance) {
    if scope.is_client() {
        return;
    }
    // Scripts often set its properties just after its parent.
    scope.after_for_caller(Queue::Legacy, 0.0, move |scope| {
        let has = |name| scope.tree().number(instance, name) > 0.0;
        if scope.is_inside_workspace(instance)
            && has(keys::BLAST_RADIUS)
            && (has(keys::BLAST_PRESSURE) || has(keys::DESTROY_JOINT_RADIUS_PERCENT))
        {
            _ = scope.gap(Gap::of("Explosion", "Hit").needing(Needs::Physics));
        }
    });
}
