//! Compiling on the cores that would sit idle while one puts the place together.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use super::{BytecodeCache, lock};
use crate::deep_stack;

#[derive(Default)]
struct Queue {
    sources: VecDeque<Vec<u8>>,
    threads: usize,
}

/// Whatever is still waiting when this is dropped is left for the worker that needs it, if any does.
pub struct Ahead {
    pub cache: Arc<BytecodeCache>,
    queue: Arc<Mutex<Queue>>,
    spare_cores: usize,
}

impl Ahead {
    pub fn new(cache: Arc<BytecodeCache>, cores: NonZeroUsize) -> Self {
        Self { cache, queue: Arc::default(), spare_cores: cores.get() - 1 }
    }

    pub fn offer(&self, source: &[u8]) {
        if self.spare_cores > 0 && !self.cache.is_stored(source) {
            let source = source.to_vec();
            lock(&self.queue).sources.push_back(source);
        }
    }

    /// Starts on what has been offered.
    pub fn start(&self) {
        let mut queue = lock(&self.queue);
        while queue.threads < self.spare_cores.min(queue.sources.len()) {
            queue.threads += 1;
            let (cache, queue) = (self.cache.clone(), self.queue.clone());
            let next = move || {
                let mut queue = lock(&queue);
                let source = queue.sources.pop_front();
                queue.threads -= usize::from(source.is_none());
                source
            };
            let work = move || std::iter::from_fn(next).for_each(|source| _ = cache.compile(&source));
            _ = deep_stack::spawn(work);
        }
    }
}

impl Drop for Ahead {
    fn drop(&mut self) {
        lock(&self.queue).sources.clear();
    }
}
