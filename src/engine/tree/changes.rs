//! Which instances have changed since somebody last asked, at the cost of one bit test for each change.

use super::Instance;

pub struct Change {
    pub instance: Instance,
    pub old_parent: Option<Instance>,
}

#[derive(Default)]
pub struct Changes {
    /// A bit for each id.
    listed: Vec<u64>,
    list: Vec<Change>,
}

fn bit(instance: Instance) -> (usize, u64) {
    (instance.0 as usize / 64, 1 << (instance.0 % 64))
}

impl Changes {
    #[inline]
    pub fn has(&self, instance: Instance) -> bool {
        let (word, mask) = bit(instance);
        self.listed.get(word).is_some_and(|word| word & mask != 0)
    }

    pub fn add(&mut self, change: Change) {
        let (word, mask) = bit(change.instance);
        if self.listed.len() <= word {
            self.listed.resize(word + 1, 0);
        }
        self.listed[word] |= mask;
        self.list.push(change);
    }

    pub fn take(&mut self) -> Vec<Change> {
        self.list.iter().for_each(|change| self.listed[bit(change.instance).0] = 0);
        std::mem::take(&mut self.list)
    }
}
