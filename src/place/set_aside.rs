//! Scripts' sources, kept from Rojo's library while it builds the tree.
//!
//! It makes nothing of a source, but copies it four times. So it is given a ticket in each one's place.

use std::sync::{Mutex, PoisonError};

use librojo::InstanceSnapshot;
use rbx_dom_weak::types::{Ref, Variant};
use rbx_dom_weak::{Ustr, ustr};

pub struct SetAside {
    /// Begins each ticket. It is random, so no other source can be taken for one.
    prefix: String,
    sources: Mutex<Vec<String>>,
}

impl SetAside {
    pub fn new() -> Self {
        Self { prefix: Ref::new().to_string(), sources: Mutex::default() }
    }

    pub fn ticket_for(&self, source: String) -> String {
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        sources.push(source);
        format!("{}{}", self.prefix, sources.len() - 1)
    }

    pub fn put_back(&mut self, root: &mut InstanceSnapshot) {
        let mut holders = Vec::new();
        self.find_tickets(root, ustr("Source"), &mut holders);
        holders.sort_unstable_by_key(|(position, _)| *position);
        let sources = self.sources.get_mut().unwrap_or_else(PoisonError::into_inner);
        // A project may mount one file twice.
        for sharers in holders.chunk_by_mut(|left, right| left.0 == right.0) {
            let copies = std::iter::repeat_n(std::mem::take(&mut sources[sharers[0].0]), sharers.len());
            sharers.iter_mut().zip(copies).for_each(|((_, held), source)| **held = source);
        }
    }

    fn find_tickets<'a>(&self, node: &'a mut InstanceSnapshot, key: Ustr, holders: &mut Vec<(usize, &'a mut String)>) {
        if let Some(Variant::String(held)) = node.properties.get_mut(&key)
            && let Some(position) = held.strip_prefix(&self.prefix).and_then(|digits| digits.parse().ok())
        {
            holders.push((position, held));
        }
        node.children.iter_mut().for_each(|child| self.find_tickets(child, key, holders));
    }
}
