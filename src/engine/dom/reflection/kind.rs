//! What kind of thing a class is in space, worked out once so that no query has to compare names of classes.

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
