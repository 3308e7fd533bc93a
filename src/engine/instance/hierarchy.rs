//! Moving and renaming instances, and the signals that follow.

use super::{tags, waiting};
use crate::engine::payload::Payload;
use crate::engine::reflection::Api;
use crate::engine::replication::{self, Change};
use crate::engine::services::explosion;
use crate::engine::signal::Topic;
use crate::engine::tree::{Instance, Lock};
use crate::engine::value::Text;
use crate::engine::world::Scope;
use crate::engine::{boot, players};
use crate::vm::{Result, fail};

pub fn bind(api: &mut Api) {
    api.class("Instance")
        .getter("Parent", &[], |scope, this| Ok(scope.parent_of(this)))
        .setter("Parent", |scope, this, parent| scope.set_parent(this, parent.get()))
        .events(&["AncestryChanged", "ChildAdded", "ChildRemoved", "DescendantAdded", "DescendantRemoving"]);
}

impl Scope<'_> {
    pub(in crate::engine) fn rename(&self, instance: Instance, name: Text) {
        if *self.tree().node(instance).name() != name {
            replication::send(self, instance, || Change::Name(name.clone()));
            self.tree_mut().set_name(instance, name);
            self.announce_change(instance, "Name");
            waiting::child_arrived(self, instance);
        }
    }

    #[inline]
    fn standing_of(&self, instance: Instance) -> (Option<Instance>, Lock) {
        let tree = self.tree();
        let node = tree.node(instance);
        (node.parent(), node.lock)
    }

    pub fn set_parent(&self, instance: Instance, parent: Option<Instance>) -> Result<()> {
        let (old, lock) = self.standing_of(instance);
        if old == parent {
            return Ok(());
        }
        let name = |instance: Option<Instance>| instance.map_or("NULL".into(), |instance| self.name_of(instance));
        let full_name = || self.full_name(instance);
        let has_children = self.tree().node(instance).children().next().is_some();
        match (lock, parent) {
            (Lock::Fixed | Lock::Destroyed, _) => fail(format!(
                "The Parent property of {} is locked, current parent: {}, new parent {}",
                full_name(),
                name(old),
                name(parent)
            )),
            (Lock::Moving, _) => {
                let (moving, wanted, current) = (name(Some(instance)), name(parent), name(old));
                self.warn(format!(
                    "Something unexpectedly tried to set the parent of {moving} to {wanted} while trying to set the \
                     parent of {moving}. Current parent is {current}."
                ));
                Ok(())
            }
            _ if parent == Some(instance) => fail(format!("Attempt to set {} as its own parent", full_name())),
            (_, Some(target)) if has_children && self.is_inside(target, instance) => fail(format!(
                "Attempt to set parent of {} to {} would result in circular reference",
                full_name(),
                self.full_name(target)
            )),
            _ => {
                self.move_instance(instance, parent);
                Ok(())
            }
        }
    }

    /// Whether `instance` is `ancestor` or lies beneath it.
    pub(in crate::engine) fn is_inside(&self, instance: Instance, ancestor: Instance) -> bool {
        self.tree().ancestry(Some(instance)).any(|candidate| candidate == ancestor)
    }

    pub(in crate::engine) fn is_inside_workspace(&self, instance: Instance) -> bool {
        self.find_service("Workspace").is_some_and(|workspace| self.is_inside(instance, workspace))
    }

    /// Sets the parent whatever the lock says, and fires the signals in Roblox's order.
    pub(in crate::engine) fn move_instance(&self, instance: Instance, parent: Option<Instance>) {
        let class = self.class_of(instance);
        players::before_move(self, instance, class, parent);
        let (old, lock) = self.standing_of(instance);
        if self.has_any_listeners() || tags::is_indexed(self) {
            self.move_with_signals(instance, old, parent);
        } else {
            self.relink(instance, parent, lock);
        }
        waiting::child_arrived(self, instance);
        boot::reconsider(self, instance);
        players::after_move(self, instance, class, old);
        explosion::after_move(self, instance, class, old);
    }

    fn relink(&self, instance: Instance, parent: Option<Instance>, lock: Lock) {
        replication::moving(self, instance, lock == Lock::Destroyed, || self.tree_mut().set_parent(instance, parent));
    }

    fn move_with_signals(&self, instance: Instance, old: Option<Instance>, parent: Option<Instance>) {
        let lock = std::mem::replace(&mut self.tree_mut().node_mut(instance).lock, Lock::Moving);
        let subtree = || self.tree().subtree(instance).collect::<Vec<_>>();

        self.fire_for_descendants("DescendantRemoving", old, parent, subtree);
        // A handler may have moved the new parent under this instance.
        let parent = parent.filter(|&parent| !self.is_inside(parent, instance));
        let was_in_game = self.tree().is_in_game(instance);
        self.relink(instance, parent, lock);
        let is_in_game = self.tree().is_in_game(instance);

        old.into_iter().for_each(|old| self.fire_ancestry(old, "ChildRemoved", &[instance.into()]));
        if was_in_game != is_in_game {
            tags::subtree_moved(self, instance, is_in_game);
        }
        parent.into_iter().for_each(|parent| self.fire_ancestry(parent, "ChildAdded", &[instance.into()]));
        self.fire_for_descendants("DescendantAdded", parent, old, subtree);
        for moved in subtree() {
            self.fire_ancestry(moved, "AncestryChanged", &[instance.into(), parent.into()]);
        }

        if self.tree().node(instance).lock == Lock::Moving {
            self.tree_mut().node_mut(instance).lock = lock;
        }
        self.announce_change(instance, "Parent");
    }

    /// Fires an event for each moved instance, on `from` and its ancestors that are not above `other` too.
    fn fire_for_descendants(
        &self,
        event: &'static str,
        from: Option<Instance>,
        other: Option<Instance>,
        moved: impl Fn() -> Vec<Instance>,
    ) {
        let topic = Topic::Event(event);
        let mut listening: Vec<_> =
            self.tree().ancestry(from).filter(|&ancestor| self.has_listeners(ancestor, &topic)).collect();
        listening.retain(|&ancestor| other.is_none_or(|other| !self.is_inside(other, ancestor)));
        for descendant in if listening.is_empty() { Vec::new() } else { moved() } {
            listening.iter().for_each(|&ancestor| self.fire_ancestry(ancestor, event, &[descendant.into()]));
        }
    }

    fn fire_ancestry(&self, instance: Instance, event: &'static str, args: &[Payload]) {
        self.fire_as(self.world.defers_ancestry_signals, instance, &Topic::Event(event), args);
    }
}
