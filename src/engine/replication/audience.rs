//! Which clients may see an instance, as Roblox's `projects/data-model` page and class tags say.

use crate::engine::reflection::Replication;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Nobody,
    /// The client of this player.
    Only(Instance),
    /// Each client as it joins, and never again: the contents of `ReplicatedFirst`.
    Joiners,
    Everyone,
}

impl Audience {
    pub fn includes(self, player: Instance) -> bool {
        self == Self::Joiners || self.follows(player)
    }

    /// Whether that player's client is told of changes.
    pub fn follows(self, player: Instance) -> bool {
        self == Self::Everyone || self == Self::Only(player)
    }
}

impl Scope<'_> {
    pub(in crate::engine) fn audience(&self, instance: Instance) -> Audience {
        let (tree, mut audience, mut at) = (self.tree(), Audience::Everyone, instance);
        while at != Instance::GAME {
            let Some((class, Some(parent))) = tree.get(at).map(|node| (node.class, node.parent())) else {
                return Audience::Nobody;
            };
            match class.replication {
                Replication::Never => return Audience::Nobody,
                Replication::ToOwner => audience = Audience::Only(parent),
                Replication::Always if class.name == "ReplicatedFirst" => audience = Audience::Joiners,
                Replication::Always => {}
            }
            at = parent;
        }
        audience
    }
}
