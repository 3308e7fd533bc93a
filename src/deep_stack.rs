//! Threads for deep calls: those of Luau's compiler and VM, of the engine, and of reading a tree from files.

use std::io;
use std::thread::{Builder, JoinHandle};

use crate::os::{core_count, spawn_on_another_core};

/// Only the part of a stack that is used takes memory.
const STACK_SIZE: usize = 256 << 20;

fn deep_thread() -> Builder {
    Builder::new().stack_size(STACK_SIZE)
}

/// For work that is to run beside the caller's.
pub fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    spawn_on_another_core(deep_thread(), body)
}

/// Gives rayon's threads deep stacks, unless it already has threads. This one becomes one of them, so that
/// parallel work starts without waking another. It must have a deep stack, and last as long as the process.
pub fn join_pool() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(core_count().get()).use_current_thread();
    _ = pool.spawn_handler(|thread| spawn(|| thread.run()).map(drop)).build_global();
}

/// An error is a bug in perilune.
pub fn on_deep_stack<T: Send>(body: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    std::thread::scope(|threads| {
        let thread = deep_thread().spawn_scoped(threads, body);
        thread.map_err(|error| error.to_string())?.join().unwrap_or_else(|_| Err("a panic".into()))
    })
}
