//! The few changes that a client does send: the motion of its own character, and the tool it holds.

use std::cell::Cell;

use super::Link;
use crate::engine::reflection::Property;
use crate::engine::services::space::{self, Kind};
use crate::engine::tree::Instance;
use crate::engine::value::Value;
use crate::engine::world::Scope;

const MOTION: [&str; 3] = ["CFrame", "Velocity", "RotVelocity"];

/// How a client and its server take turns to move the client's character.
#[derive(Default)]
pub struct Motion {
    /// The root part that the client last moved.
    root: Cell<Option<Instance>>,
    /// How often the server has moved it. A move that the client made before hearing of one is void.
    corrections: Cell<u32>,
    /// Whether the server is now making the client's move, which it need not send back.
    pub is_following: Cell<bool>,
}

impl Motion {
    pub fn note_pose_from_server(&self, part: Instance) {
        self.corrections.update(|count| count.wrapping_add((self.root.get() == Some(part)).into()));
    }
}

fn owns_root(scope: &Scope, player: Instance, part: Instance) -> bool {
    let root = scope.character_of(player).and_then(|character| scope.tree().find_child(character, b"HumanoidRootPart"));
    root == Some(part) && scope.get(part, "Anchored").ok() == Some(false)
}

fn holds_tools(scope: &Scope, player: Instance, holder: Option<Instance>) -> bool {
    holder.is_some() && (holder == scope.character_of(player) || holder == scope.backpack_of(player))
}

/// Whether a change comes from the client's own code, and not from its server.
fn is_clients_change(
    client: &Scope,
    link: &Link,
    instance: Instance,
    mut reach: impl Iterator<Item = Instance>,
) -> bool {
    let is_own = link.echoing.take() != Some(instance);
    let may_move_parts = |it| !matches!(client.class_of(it).kind_in_space, Kind::Workspace | Kind::Gui | Kind::Other);
    if is_own && !space::is_in_use(client) && reach.any(may_move_parts) {
        space::note_use(client);
    }
    is_own
}

pub fn property_changed(client: &Scope, link: &Link, part: Instance, property: &'static Property, value: &Value) {
    let is_own = is_clients_change(client, link, part, std::iter::once(part))
        && MOTION.contains(&property.name)
        && owns_root(client, link.player, part);
    if !is_own || link.is_bringing_pose_of(part) {
        return;
    }
    link.motion.root.set(Some(part));
    let (player, value, corrections) = (link.player, value.clone(), link.motion.corrections.get());
    link.send(client, move |server| {
        let link = server.link_to(player).filter(|link| link.motion.corrections.get() == corrections);
        let Some(link) = link.filter(|_| owns_root(server, player, part)) else { return };
        // It arrives as physics does, which fires no signal.
        link.motion.is_following.set(true);
        match value.get() {
            Some(frame) => space::carry_to(server, part, frame),
            None => server.store_quietly(part, property.name, value),
        }
        link.motion.is_following.set(false);
    });
}

pub fn moved(client: &Scope, link: &Link, tool: Instance, old: Option<Instance>) {
    let (player, parent) = (link.player, client.parent_of(tool));
    let is_own = move |scope: &Scope, old| holds_tools(scope, player, old) && holds_tools(scope, player, parent);
    let is_clients = is_clients_change(client, link, tool, client.tree().subtree(tool));
    if is_clients && client.class_of(tool).name == "Tool" && is_own(client, old) {
        link.send(client, move |server| {
            let Some(link) = server.link_to(player) else { return };
            if server.present(tool).is_ok() && is_own(server, server.parent_of(tool)) {
                link.authored.set(Some(tool));
                _ = server.set_parent(tool, parent);
                link.authored.set(None);
            }
        });
    }
}
