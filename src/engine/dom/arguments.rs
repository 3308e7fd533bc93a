//! A method's argument that must be an instance of some class.
//!
//! The error gives the argument's position and the method's name, as for any other wrong type. `arg_of_class` makes the
//! same check, but its error names only the two classes. That suits a control, whose positions mean nothing to a test.

use super::tree::Instance;
use crate::engine::core::world::Scope;
use crate::vm::Result;

impl Scope<'_> {
    pub(in crate::engine) fn typed_arg(&self, index: i32, class: &str) -> Result<Instance> {
        let instance = self.instance_arg(index)?;
        if self.class_of(instance).is_a(class) { Ok(instance) } else { Err(self.bad_argument(index, class)) }
    }

    /// As [`Self::typed_arg`], for an argument that may be nil.
    pub(in crate::engine) fn typed_opt(&self, index: i32, class: &str) -> Result<Option<Instance>> {
        match self.opt::<Instance>(index)? {
            Some(_) => self.typed_arg(index, class).map(Some),
            None => Ok(None),
        }
    }
}
