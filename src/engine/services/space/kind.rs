//! The part that an instance plays in space.

use crate::engine::tree::{Instance, Tree};
use crate::engine::world::Scope;
use crate::vm::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Part,
    Terrain,
    Attachment,
    /// Whatever joins two parts, rigidly or not.
    Joint,
    BodyMover,
    Humanoid,
    Model,
    Workspace,
    WorldModel,
    /// A piece of a GUI, or a layout or constraint of one.
    Gui,
    Other,
}

impl Kind {
    /// The names are a class's own, and then its ancestors'.
    pub fn of_lineage(mut names: impl Iterator<Item = &'static str>) -> Self {
        let of_class = |class| match class {
            "BasePart" => Some(Kind::Part),
            "Terrain" => Some(Kind::Terrain),
            "Attachment" => Some(Kind::Attachment),
            "JointInstance" | "WeldConstraint" | "NoCollisionConstraint" | "Constraint" => Some(Kind::Joint),
            "BodyMover" => Some(Kind::BodyMover),
            "Humanoid" => Some(Kind::Humanoid),
            "Model" => Some(Kind::Model),
            "Workspace" => Some(Kind::Workspace),
            "WorldModel" => Some(Kind::WorldModel),
            "GuiBase2d" | "UIBase" => Some(Kind::Gui),
            _ => None,
        };
        names.find_map(of_class).unwrap_or(Kind::Other)
    }
}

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
