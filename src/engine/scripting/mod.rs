//! Running a game's Luau: its globals, `require`, and starting and stopping its Scripts.
//!
//! One table of globals serves every world of a VM. Each realm loads a module once, and a booted realm starts each
//! Script that is in a place where Roblox would run it.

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
