//! The classes that a script has declared, and those that only a file knows.

use rustc_hash::FxHashMap;

use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::Class;
use crate::vm::{Result, fail};

#[derive(Default)]
struct Registered(FxHashMap<&'static [u8], &'static Class>);

impl Scope<'_> {
    pub(super) fn class_named(&self, name: &[u8]) -> Option<&'static Class> {
        Class::named(name).or_else(|| self.world.states.existing::<Registered>()?.borrow().0.get(name).copied())
    }

    pub fn register_class(&self, name: &str, superclass: &str, is_service: bool) -> Result<()> {
        if self.class_named(name.as_bytes()).is_some() {
            return fail(format!("there is already a class named '{name}'"));
        }
        let Some(superclass) = self.class_named(superclass.as_bytes()) else {
            return fail(format!("'{superclass}' is not a class, so '{name}' cannot inherit from it"));
        };
        let class = superclass.extended(name, is_service);
        self.world.states.get::<Registered>().borrow_mut().0.insert(class.name.as_bytes(), class);
        self.extend_members();
        Ok(())
    }
}
