//! What passes between a server's tree and its clients'.
//!
//! Each funnel that changes a tree tells this module. A server's change goes to the clients in its
//! [`Audience`], and is made again there through the same funnel, so it fires the same signals.

mod apply;
mod audience;
mod link;
mod ownership;
mod streaming;

use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use audience::Audience;
pub use link::{Conditions, Link, deliver, next_arrival};

use super::context::RealmId;
use super::reflection::{Property, Replication};
use super::tree::{Instance, SharedNode};
use super::value::{Text, Value};
use super::world::{Phase, Scope};
use crate::vm::Result;

/// Something that happened to one instance.
pub enum Change {
    /// It has come into view, with everything beneath it.
    Added(Subtree),
    Moved(Option<Instance>),
    /// It has been destroyed, with these descendants.
    Destroyed(Vec<Instance>),
    Name(Text),
    Property(&'static Property, Value),
    /// A part has a new `CFrame`. One that a joint or physics gave it is quiet.
    Pose {
        frame: Value,
        is_quiet: bool,
    },
    /// A property now refers to something that only that audience can see.
    Reference(&'static Property, Instance, Audience),
    Attribute(Text, Value),
    Tag(Text, bool),
}

pub struct Subtree {
    parent: Instance,
    /// Each parent before its children.
    nodes: Vec<(Instance, SharedNode)>,
    members: FxHashSet<Instance>,
}

impl Scope<'_> {
    #[inline]
    pub(super) fn is_networked(&self) -> bool {
        self.is_client() || !self.realm.clients.borrow().is_empty()
    }

    /// Gives this server a client for a player who is about to be added to `Players`.
    pub(super) fn connect_client(&self, player: Instance) -> Result<RealmId> {
        let tree = self.tree().for_client(|instance| self.audience(instance).includes(player));
        self.world.add_realm(tree, |client| {
            let link = Rc::new(Link::new(self.realm.id, client, player));
            self.realm.clients.borrow_mut().push(link.clone());
            Some(link)
        })
    }

    /// Whatever is on its way, in either direction, is lost.
    pub(super) fn disconnect_client(&self, link: &Link) {
        self.realm.clients.borrow_mut().retain(|other| other.client != link.client);
        self.world.live_realms.borrow_mut().retain(|&realm| realm != link.client);
        self.in_realm(link.client).realm.phase.set(Phase::Closed);
        link.clear();
    }

    pub(super) fn link_to(&self, player: Instance) -> Option<Rc<Link>> {
        self.realm.clients.borrow().iter().find(|link| link.player == player).cloned()
    }

    /// This server's clients, oldest first.
    pub fn clients(&self) -> Vec<RealmId> {
        self.realm.clients.borrow().iter().map(|link| link.client).collect()
    }
}

/// Sends a server's change to each client that `wants` it. It is built only if one does.
fn broadcast(scope: &Scope, instance: Instance, wants: impl Fn(&Link) -> bool, change: impl FnOnce() -> Change) {
    let clients = scope.realm.clients.borrow();
    let mut links = clients.iter().filter(|link| wants(link) && !link.is_author_of(instance)).peekable();
    if links.peek().is_some() {
        let change = Rc::new(change());
        links.for_each(|link| link.send_change(scope, instance, change.clone()));
    }
}

/// Tells a server's clients of a change to something that they may be able to see.
#[inline]
pub fn send(scope: &Scope, instance: Instance, change: impl FnOnce() -> Change) {
    if !scope.realm.clients.borrow().is_empty() {
        let audience = scope.audience(instance);
        broadcast(scope, instance, |link| audience.follows(link.player), change);
    }
}

/// `is_quiet` if it fires no signal here.
pub fn property_changed(scope: &Scope, instance: Instance, property: &'static Property, value: &Value, is_quiet: bool) {
    if let Some(link) = &scope.realm.uplink {
        ownership::property_changed(scope, link, instance, property, value);
    } else if property.is_replicated() {
        send(scope, instance, || match *value {
            Value::Instance(target) => Change::Reference(property, target, scope.audience(target)),
            _ if property.name == "CFrame" && scope.class_of(instance).is_a("BasePart") => {
                Change::Pose { frame: value.clone(), is_quiet }
            }
            _ => Change::Property(property, value.clone()),
        });
    }
}

/// `relink` gives the instance its new parent.
#[inline]
pub fn moving(scope: &Scope, instance: Instance, is_destroyed: bool, relink: impl FnOnce()) {
    if scope.is_networked() { send_move(scope, instance, is_destroyed, relink) } else { relink() }
}

#[inline(never)]
fn send_move(scope: &Scope, instance: Instance, is_destroyed: bool, relink: impl FnOnce()) {
    let (before, old) = (scope.audience(instance), scope.parent_of(instance));
    relink();
    if let Some(link) = &scope.realm.uplink {
        return ownership::moved(scope, link, instance, old);
    }
    let after = scope.audience(instance);
    let saw = |link: &Link| before.follows(link.player);
    let sees = |link: &Link| after.follows(link.player);
    broadcast(scope, instance, |link| saw(link) && sees(link), || Change::Moved(scope.parent_of(instance)));
    broadcast(
        scope,
        instance,
        |link| saw(link) && !sees(link),
        || {
            if is_destroyed {
                Change::Destroyed(scope.tree().subtree(instance).skip(1).collect())
            } else {
                Change::Moved(None)
            }
        },
    );
    reveal(scope, instance, &|link| !saw(link));
}

/// Sends a subtree to those of its audience that `lack` it.
fn reveal(scope: &Scope, root: Instance, lack: &dyn Fn(&Link) -> bool) {
    let Some(parent) = scope.parent_of(root) else { return };
    let (audience, mut private) = (scope.audience(root), Vec::new());
    broadcast(
        scope,
        root,
        |link| audience.follows(link.player) && lack(link),
        || {
            let (tree, mut nodes, mut pending) = (scope.tree(), Vec::new(), vec![root]);
            while let Some(instance) = pending.pop() {
                nodes.push((instance, tree.share(instance)));
                for child in tree.node(instance).children() {
                    match tree.node(child).class.replication {
                        Replication::Always => pending.push(child),
                        Replication::ToOwner => private.push(child),
                        Replication::Never => {}
                    }
                }
            }
            let members = nodes.iter().map(|(instance, _)| *instance).collect();
            Change::Added(Subtree { parent, nodes, members })
        },
    );
    private.into_iter().for_each(|root| reveal(scope, root, lack));
}
