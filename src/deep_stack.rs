//! Threads for deep calls: those of Luau's compiler and VM, of the engine, and of reading a tree from files.

use std::thread::Builder;

/// Only the part of a stack that is used takes memory.
pub const STACK_SIZE: usize = 256 << 20;

pub fn deep_thread() -> Builder {
    Builder::new().stack_size(STACK_SIZE)
}

/// An error is a bug in perilune.
pub fn on_deep_stack<T: Send>(body: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    std::thread::scope(|threads| {
        let thread = deep_thread().spawn_scoped(threads, body);
        thread.map_err(|error| error.to_string())?.join().unwrap_or_else(|_| Err("a panic".into()))
    })
}
