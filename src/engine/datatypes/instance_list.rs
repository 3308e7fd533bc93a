//! The instances that a query includes or excludes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::engine::dom::tree::Instance;
use crate::vm::{Lua, ToLua};

/// Each query clones this, and looks up every part that it meets in it. Both take the same time however long the list
/// is.
#[derive(Clone, Default, PartialEq)]
pub struct InstanceList(Arc<Listed>);

#[derive(Clone, Default, PartialEq)]
struct Listed {
    in_order: Vec<Instance>,
    members: FxHashSet<Instance>,
}

impl InstanceList {
    pub fn contains(&self, instance: Instance) -> bool {
        self.0.members.contains(&instance)
    }

    pub fn with(mut self, more: Vec<Instance>) -> Self {
        let listed = Arc::make_mut(&mut self.0);
        listed.members.extend(&more);
        listed.in_order.extend(more);
        self
    }
}

impl FromIterator<Instance> for InstanceList {
    fn from_iter<T: IntoIterator<Item = Instance>>(instances: T) -> Self {
        Self::default().with(Vec::from_iter(instances))
    }
}

impl ToLua for &InstanceList {
    fn push_onto(self, lua: &Lua) {
        lua.push(self.0.in_order.clone());
    }
}
