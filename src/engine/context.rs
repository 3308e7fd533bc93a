//! What a thread inherits from the one that created it.

use crate::vm::{Lua, Thread};

/// A label that the world's driver puts on threads, to learn later whose work something was.
pub type Origin = u32;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Context {
    /// Its position among the world's realms. The first is the server.
    pub realm: u16,
    /// Whether the thread may use members that Roblox keeps for plugins.
    pub is_plugin: bool,
    /// Whether the thread is preparing state that outlives it, as a loading module does.
    pub is_preparing: bool,
    pub origin: Origin,
}

impl Context {
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        let flag = |position: u32| bits >> position & 1 != 0;
        Self { realm: bits as u16, is_plugin: flag(16), is_preparing: flag(17), origin: (bits >> 32) as u32 }
    }

    #[inline]
    pub fn current(lua: &Lua) -> Self {
        Self::from_bits(lua.context())
    }

    pub fn of(thread: &Thread) -> Self {
        Self::from_bits(thread.context())
    }

    pub fn apply(self, thread: &Thread) {
        let flags = u64::from(self.is_plugin) << 16 | u64::from(self.is_preparing) << 17;
        thread.set_context(u64::from(self.realm) | flags | u64::from(self.origin) << 32);
    }
}
