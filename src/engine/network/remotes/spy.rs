//! Lists that record what is sent through a remote.

use rustc_hash::FxHashMap;

use super::parcel::Parcel;
use crate::engine::core::world::Scope;
use crate::engine::dom::tree::Instance;
use crate::vm::{Ref, Result, Ret, fail};

#[derive(Default)]
struct Spies(FxHashMap<Instance, Vec<Ref>>);

impl Scope<'_> {
    /// Ends a native call with a list, to which each later use of the remote in an argument is added.
    pub fn spy_on(&self, index: i32) -> Result<Ret> {
        let is_remote = |remote: &Instance| {
            self.tree()
                .get(*remote)
                .is_some_and(|node| node.class.is_a("BaseRemoteEvent") || node.class.is_a("RemoteFunction"))
        };
        let Some(remote) = self.read(index).filter(is_remote) else {
            return fail("expected a RemoteEvent, an UnreliableRemoteEvent or a RemoteFunction");
        };
        let list = self.hold(self.push_table(0, 0));
        self.world.states.get::<Spies>().borrow_mut().0.entry(remote).or_default().push(list);
        Ok(Ret::Values(1))
    }
}

pub fn record(sender: &Scope, parcel: &Parcel) {
    let Some(spies) = sender.world.states.existing::<Spies>() else { return };
    for list in spies.borrow().0.get(&parcel.remote).into_iter().flatten() {
        sender.push(list);
        let (list, entry) = (sender.top(), sender.push_table(0, 2));
        sender.set_field(entry, "direction", if sender.is_client() { "toServer" } else { "toClient" });
        sender.set_field(entry, "args", parcel.values.iter().collect::<Vec<_>>());
        sender.set_item(list, sender.length(list) + 1);
        sender.pop(1);
    }
}
