//! A class's or a member's name, as the key of a table that every engine call searches.

use std::hash::{Hash, Hasher};

/// `ends` has the first and the last 8 bytes. That covers most names, so comparing and hashing them needs no loop.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    ends: [u64; 2],
    bytes: &'a [u8],
}

/// The first and the last `N` bytes, which may overlap.
#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<[[u8; N]; 2]> {
    Some([*bytes.first_chunk()?, *bytes.last_chunk()?])
}

impl<'a> Name<'a> {
    #[inline(always)]
    pub fn of(bytes: &'a [u8]) -> Self {
        let ends = ends(bytes)
            .map(|ends| ends.map(u64::from_ne_bytes))
            .or_else(|| Some(ends(bytes)?.map(|end| u32::from_ne_bytes(end).into())))
            .unwrap_or_else(|| [bytes.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)), 0]);
        Self { ends, bytes }
    }
}

impl PartialEq for Name<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.ends == other.ends
            && self.bytes.len() == other.bytes.len()
            && (self.bytes.len() <= size_of_val(&self.ends) || self.bytes == other.bytes)
    }
}

impl Eq for Name<'_> {}

impl Hash for Name<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.ends.into_iter().for_each(|end| hasher.write_u64(end));
    }
}
