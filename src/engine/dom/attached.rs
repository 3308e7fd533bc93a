//! State that a service keeps for an object that it has handed out, such as a `Tween`'s progress. It is found by the
//! instance and the state's type.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::reflection::Class;
use super::tree::Instance;
use super::value::Value;
use crate::engine::core::world::Scope;
use crate::vm::Result;

struct Attached<T>(FxHashMap<Instance, Rc<T>>);

impl<T> Default for Attached<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl Scope<'_> {
    /// A new object with these properties, whether or not scripts may set them.
    pub(in crate::engine) fn create_with(&self, class: &str, properties: &[(&str, Value)]) -> Result<Instance> {
        let instance = self.create(Class::of(class));
        properties.iter().try_for_each(|(name, value)| self.write_named(instance, name, value.clone()))?;
        Ok(instance)
    }

    pub(in crate::engine) fn attach<T: 'static>(&self, instance: Instance, state: T) -> Instance {
        self.realm.states.get::<Attached<T>>().borrow_mut().0.insert(instance, Rc::new(state));
        instance
    }

    pub(in crate::engine) fn find_attached<T: 'static>(&self, instance: Instance) -> Option<Rc<T>> {
        self.realm.states.existing::<Attached<T>>()?.borrow().0.get(&instance).cloned()
    }

    /// As [`Self::find_attached`], for state that must be there. Only a script's clone lacks it, and Roblox does not
    /// say what such a clone does, so that is a gap.
    pub(in crate::engine) fn attached<T: 'static>(&self, instance: Instance) -> Result<Rc<T>> {
        self.find_attached(instance).ok_or_else(|| self.gap(self.member_of(instance, "Clone")))
    }
}
