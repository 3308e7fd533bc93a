//! The member that a script's string names in a class, found without hashing that string again.
//!
//! Luau keeps one copy of each string, so while a string lives its address says which it is. The cache holds on to every
//! string that it has seen name a member. There are only so many of those.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::engine::dom::reflection::{Class, Member};
use crate::vm::{Lua, Ref};

const ENTRIES: usize = 512;

/// The addresses of a name and of a class.
type Pair = (usize, usize);
type Entry = Cell<(Pair, Option<Member>)>;

pub struct MemberCache {
    /// A pair has one place here, and takes it from whichever pair had it.
    entries: Box<[Entry; ENTRIES]>,
    names: RefCell<FxHashMap<usize, Ref>>,
}

impl Default for MemberCache {
    fn default() -> Self {
        Self { entries: Box::new([const { Cell::new(((0, 0), None)) }; ENTRIES]), names: RefCell::default() }
    }
}

impl MemberCache {
    /// `name` must be the bytes of one of `lua`'s own strings, and not a copy of them.
    #[inline(always)]
    pub fn member(&self, lua: &Lua, class: &'static Class, name: &[u8]) -> Option<Member> {
        let pair = (name.as_ptr().addr(), std::ptr::from_ref(class).addr());
        let entry =
            &self.entries[(pair.0 ^ pair.1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (usize::BITS - ENTRIES.ilog2())];
        match entry.get() {
            (known, member) if known == pair => member,
            _ => class.member(name).inspect(|&member| {
                self.keep_alive(lua, name);
                entry.set((pair, Some(member)));
            }),
        }
    }

    #[inline(never)]
    fn keep_alive(&self, lua: &Lua, name: &[u8]) {
        self.names.borrow_mut().entry(name.as_ptr().addr()).or_insert_with(|| {
            lua.push(name);
            lua.hold_top()
        });
    }
}
