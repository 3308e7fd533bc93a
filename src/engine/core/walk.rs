//! The limits on a native walk over a script's tables.
//!
//! A table that holds another twice, forty levels deep, is tiny in Luau, but a copy of it would never finish. Neither
//! the VM's memory limit nor its interrupt reaches native code, so a walk counts the bytes that it has visited.

use super::world::Scope;
use crate::vm::{Result, fail};

const MAX_BYTES: usize = 256 << 20;
/// Roughly what a value takes once copied, besides its text.
const BYTES_PER_VALUE: usize = 48;

pub struct Walk<'a> {
    scope: &'a Scope<'a>,
    bytes: usize,
}

impl<'a> Walk<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self { scope, bytes: 0 }
    }

    /// Counts the value in a slot, without what a table holds.
    pub fn visit(&mut self, index: i32) -> Result<()> {
        self.spend(1, self.scope.byte_length(index))
    }

    pub fn spend(&mut self, values: usize, text_bytes: usize) -> Result<()> {
        self.bytes += values * BYTES_PER_VALUE + text_bytes;
        if self.bytes > MAX_BYTES {
            return fail(format!("not enough memory: a copy of this value would take over {} MB", MAX_BYTES >> 20));
        }
        self.scope.check_limits()
    }
}

impl Scope<'_> {
    /// Fails once a limit on time or memory has passed. Call it in any native loop that a script can make as long as it
    /// likes.
    pub fn check_limits(&self) -> Result<()> {
        if self.world.watchdog().has_expired() { fail("a limit on time or memory has passed") } else { Ok(()) }
    }
}
