//! Threads for deep calls: those of Luau's compiler and VM, of the engine, and of reading a tree from files.

use std::thread::Builder;

/// Only the part of a stack that is used takes memory.
const STACK_SIZE: usize = 256 << 20;

pub fn deep_thread() -> Builder {
    Builder::new().stack_size(STACK_SIZE)
}

/// Gives rayon's threads deep stacks, unless it already has threads. This one becomes one of them, so that
/// parallel work starts without waking another. It must have a deep stack, and last as long as the process.
pub fn join_pool() {
    _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).use_current_thread().build_global();
}

/// An error is a bug in perilune.
pub fn on_deep_stack<T: Send>(body: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    std::thread::scope(|threads| {
        let thread = deep_thread().spawn_scoped(threads, body);
        thread.map_err(|error| error.to_string())?.join().unwrap_or_else(|_| Err("a panic".into()))
    })
}
