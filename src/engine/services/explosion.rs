//! An `Explosion` that would push parts or break joints needs the engine. One that is only seen does not.

use crate::engine::scheduler::Queue;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;

#[inline]
pub fn after_move(scope: &Scope, instance: Instance) {
    if scope.class_of(instance).name != "Explosion" || scope.is_client() {
        return;
    }
    // Scripts often set its properties just after its parent.
    scope.later(Queue::Legacy, 0.0, move |scope| {
        let has = |name| scope.tree().number(instance, name) > 0.0;
        let is_in_workspace = scope.find_service("Workspace").is_some_and(|it| scope.is_inside(instance, it));
        if is_in_workspace && has("BlastRadius") && (has("BlastPressure") || has("DestroyJointRadiusPercent")) {
            _ = scope.gap("Explosion.Hit");
        }
    });
}
