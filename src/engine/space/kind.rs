//! The part that an instance plays in space, and the world that it is in.

use crate::engine::core::world::Scope;
pub use crate::engine::dom::reflection::Kind;
use crate::engine::dom::tree::{Instance, Tree};
use crate::vm::Result;

impl Tree {
    #[inline]
    pub(super) fn kind(&self, instance: Instance) -> Kind {
        self.get(instance).map_or(Kind::Other, |node| node.class.kind_in_space)
    }

    /// The workspace or `WorldModel` that an instance is in.
    pub(super) fn world_of(&self, instance: Instance) -> Option<Instance> {
        self.ancestry(self.get(instance)?.parent())
            .find(|&above| matches!(self.kind(above), Kind::Workspace | Kind::WorldModel))
    }

    pub(super) fn is_in_workspace(&self, instance: Instance) -> bool {
        self.world_of(instance).is_some_and(|world| self.kind(world) == Kind::Workspace)
    }

    pub(super) fn parts_in(&self, root: Instance) -> impl Iterator<Item = Instance> {
        self.subtree(root).filter(|&instance| self.kind(instance) == Kind::Part)
    }
}

pub fn part_arg(scope: &Scope, index: i32) -> Result<Instance> {
    let part = scope.instance_arg(index)?;
    if scope.class_of(part).is_a("BasePart") { Ok(part) } else { Err(scope.bad_argument(index, "BasePart")) }
}

pub fn parts_arg(scope: &Scope, index: i32) -> Result<Vec<Instance>> {
    let are_parts = |parts: &Vec<Instance>| parts.iter().all(|&part| scope.tree().kind(part) == Kind::Part);
    scope.items(index).filter(are_parts).ok_or_else(|| scope.bad_argument(index, "array of BaseParts"))
}
