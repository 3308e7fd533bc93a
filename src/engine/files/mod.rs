//! Instances that a script reads from a place or model file, and writes back, with `@lune/roblox`.
//!
//! `import` turns a decoded file into ordinary instances, and `export` does the reverse. Each node also keeps every
//! property as the file had it, so whatever the simulator has no use for is still there to be written again.
//!
//! Where no game is running, a script edits those properties as they are saved, with none of Roblox's limits on access.
//! `members` decides when that applies, and `properties` and `providers` do it.

mod classes;
mod convert;
mod export;
mod import;
mod members;
mod properties;
mod providers;

pub use convert::default_value;
pub use members::Implementation;

use super::core::world::Scope;
use super::dom::tree::Instance;
use crate::engine::dom::instance::Extension;

const UNIQUE_ID: &str = "UniqueId";

impl Scope<'_> {
    /// From now on, this world asks `members.rs` about each member before it asks the class.
    fn extend_members(&self) {
        static MEMBERS: Extension = Extension { index: members::index, assign: members::assign, call: members::call };
        self.world.extension.set(Some(&MEMBERS));
    }

    /// Whether an instance came from a file, and no game is running. A script then edits its saved properties directly.
    fn is_edited(&self, instance: Instance) -> bool {
        !self.world.has_game() && self.tree().node(instance).saved.is_some()
    }
}
