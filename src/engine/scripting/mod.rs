//! Running a game's Luau: its globals, `require`, and starting and stopping its Scripts.
//!
//! A script in the place, or a file on disk, comes in, and goes out as a running thread in one realm. `modules/`
//! compiles it and loads it once for each realm. `globals/` is what it sees, and `boot/` starts each Script that is
//! where Roblox would run it. `bindables` and `actors` let scripts in one realm call each other.
//!
//! Bytecode is shared by all workers, and globals by all the worlds of a VM, so that a fresh world for each spec costs
//! little.

mod actors;
mod bindables;
pub mod boot;
pub mod globals;
pub mod modules;

use std::rc::Rc;

use super::core::world::Scope;
use super::dom::reflection::Api;
use globals::Environments;
use modules::Libraries;

pub fn bind(api: &mut Api) {
    actors::bind(api);
    bindables::bind(api);
    boot::bind(api);
}

impl<'a> Scope<'a> {
    fn environments(&self) -> &'a Environments {
        self.world.shared.part()
    }

    fn libraries(&self) -> &'a dyn Libraries {
        &**self.world.shared.part::<Rc<dyn Libraries>>()
    }
}
