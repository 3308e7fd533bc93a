//! An `Explosion` that would push parts or break joints needs the engine. One that is only seen does not.

use crate::engine::reflection::Class;
use crate::engine::scheduler::Queue;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;

#[inline]
pub fn after_move(scope: &Scope, instance: Instance, class: &Class, old: Option<Instance>) {
    let is_explosion = |class: &Class| class.name == "Explosion";
    if is_explosion(class) {
        return watch(scope, instance);
    }
    let has_children = scope.tree().node(instance).children().next().is_some();
    if has_children && scope.is_inside_workspace(instance) && !old.is_some_and(|old| scope.is_inside_workspace(old)) {
        let nested: Vec<_> = scope.tree().subtree(instance).filter(|&it| is_explosion(scope.class_of(it))).collect();
        nested.into_iter().for_each(|explosion| watch(scope, explosion));
    }
}

fn watch(scope: &Scope, instance: Instance) {
    if scope.is_client() {
        return;
    }
    // Scripts often set its properties just after its parent.
    scope.later(Queue::Legacy, 0.0, move |scope| {
        let has = |name| scope.tree().number(instance, name) > 0.0;
        if scope.is_inside_workspace(instance)
            && has("BlastRadius")
            && (has("BlastPressure") || has("DestroyJointRadiusPercent"))
        {
            _ = scope.gap("Explosion.Hit");
        }
    });
}
