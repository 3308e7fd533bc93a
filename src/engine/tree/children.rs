//! A node's children, in order, with removal and look-up by name that stay quick among thousands.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::Instance;
use crate::engine::value::Text;

/// Up to this many children are searched one by one.
const SHORT_LIST: usize = 32;
/// Building an index costs about as much as this many searches, so it waits until they have happened.
const SEARCHES_BEFORE_INDEX: u32 = 12;

/// By the hash of a name, and then by rank.
type NameIndex = BTreeMap<(u64, u32), Instance>;

#[derive(Default)]
pub struct Children {
    /// By rank. A removed child leaves a hole until half the list is holes.
    slots: Vec<(u32, Option<Instance>)>,
    holes: u32,
    next_rank: u32,
    searches: AtomicU32,
    index: OnceLock<Box<NameIndex>>,
}

/// A copy starts with no index, since copying one costs more than most worlds would gain.
impl Clone for Children {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), holes: self.holes, next_rank: self.next_rank, ..Self::default() }
    }
}

fn hash(name: &[u8]) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(name)
}

impl Children {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Instance> {
        self.slots.iter().filter_map(|(_, child)| *child)
    }

    /// Returns the child's rank.
    pub fn push(&mut self, child: Instance, name: &[u8]) -> u32 {
        let rank = self.next_rank;
        self.next_rank += 1;
        self.slots.push((rank, Some(child)));
        if let Some(index) = self.index.get_mut() {
            index.insert((hash(name), rank), child);
        }
        rank
    }

    fn position_of(&self, rank: u32) -> Option<usize> {
        // Ranks have gaps only where holes were closed.
        let guess = rank.checked_sub(self.slots.first()?.0)? as usize;
        let is_right = self.slots.get(guess).is_some_and(|slot| slot.0 == rank);
        is_right.then_some(guess).or_else(|| self.slots.binary_search_by_key(&rank, |(rank, _)| *rank).ok())
    }

    pub fn remove(&mut self, rank: u32, name: &[u8]) {
        let Some(position) = self.position_of(rank) else { return };
        self.slots[position].1 = None;
        self.holes += 1;
        if self.holes as usize * 2 > self.slots.len() {
            self.slots.retain(|(_, child)| child.is_some());
            self.holes = 0;
        }
        if let Some(index) = self.index.get_mut() {
            index.remove(&(hash(name), rank));
        }
    }

    pub fn rename(&mut self, rank: u32, child: Instance, old: &[u8], new: &[u8]) {
        if let Some(index) = self.index.get_mut() {
            index.remove(&(hash(old), rank));
            index.insert((hash(new), rank), child);
        }
    }

    /// The first child with a name.
    pub fn find<'a>(&self, name: &[u8], name_of: impl Fn(Instance) -> &'a Text) -> Option<Instance> {
        let has_name = |child: &Instance| **name_of(*child) == *name;
        let is_worth_indexing =
            || self.slots.len() > SHORT_LIST && self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_BEFORE_INDEX;
        if self.index.get().is_none() && !is_worth_indexing() {
            return self.iter().find(has_name);
        }
        let entry = |&(rank, child): &(u32, Option<Instance>)| Some(((hash(name_of(child?)), rank), child?));
        let index = self.index.get_or_init(|| Box::new(self.slots.iter().filter_map(entry).collect()));
        index.range((hash(name), 0)..=(hash(name), u32::MAX)).map(|(_, child)| *child).find(has_name)
    }
}
