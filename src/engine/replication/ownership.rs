//! The few changes that a client does send: the motion of its own character, and the tool it holds.

use super::Link;
use crate::engine::reflection::Property;
use crate::engine::tree::Instance;
use crate::engine::value::Value;
use crate::engine::world::Scope;

const MOTION: [&str; 3] = ["CFrame", "Velocity", "RotVelocity"];

fn owns_part(scope: &Scope, player: Instance, part: Instance) -> bool {
    let is_loose = |part| scope.get(part, "Anchored").ok() == Some(false);
    let root = |character| scope.tree().find_child(character, b"HumanoidRootPart");
    let Some(character) = scope.character_of(player).filter(|_| scope.present(part).is_ok()) else { return false };
    scope.class_of(part).is_a("BasePart")
        && scope.is_inside(part, character)
        && is_loose(part)
        && root(character).is_none_or(is_loose)
}

fn holds_tools(scope: &Scope, player: Instance, holder: Option<Instance>) -> bool {
    holder.is_some() && (holder == scope.character_of(player) || holder == scope.backpack_of(player))
}

/// Has the server make a change too, without sending it back.
fn send(client: &Scope, link: &Link, instance: Instance, change: impl FnOnce(&Scope, Instance) + 'static) {
    let player = link.player;
    link.send(client, move |server| {
        let Some(link) = server.link_to(player) else { return };
        link.authored.set(Some(instance));
        change(server, player);
        link.authored.set(None);
    });
}

pub fn property_changed(client: &Scope, link: &Link, part: Instance, property: &'static Property, value: &Value) {
    if link.echoing.take() != Some(part) && MOTION.contains(&property.name) && owns_part(client, link.player, part) {
        let value = value.clone();
        send(client, link, part, move |server, player| {
            if owns_part(server, player, part) {
                _ = server.store_property(part, property, value);
            }
        });
    }
}

pub fn moved(client: &Scope, link: &Link, tool: Instance, old: Option<Instance>) {
    let parent = client.parent_of(tool);
    let is_own = |holder| holds_tools(client, link.player, holder);
    if link.echoing.take() != Some(tool) && client.class_of(tool).name == "Tool" && is_own(old) && is_own(parent) {
        send(client, link, tool, move |server, player| {
            let is_own = |holder| holds_tools(server, player, holder);
            if server.present(tool).is_ok() && is_own(server.parent_of(tool)) && is_own(parent) {
                _ = server.set_parent(tool, parent);
            }
        });
    }
}
