//! What Roblox's side of the data stores holds, for every server of a world.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::engine::cloud::faults::note_write;
use crate::engine::cloud::meter::Meter;
use crate::engine::cloud::saved::Saved;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::vm::{Result, fail};

const HOUR: i64 = 3_600_000;
/// How long a version outlives the write that replaced it.
const RETENTION: i64 = 30 * 24 * HOUR;
const KILOBYTES_READ_PER_MINUTE: usize = 25 * 1024;
const KILOBYTES_WRITTEN_PER_MINUTE: usize = 4 * 1024;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StoreId {
    pub is_ordered: bool,
    pub name: Rc<str>,
}

#[derive(Clone)]
pub struct Address {
    pub store: StoreId,
    /// `scope/key`.
    pub path: String,
    /// Where the key starts in `path`.
    pub key_start: usize,
}

impl Address {
    pub fn new(store: StoreId, scope: &str, key: &str) -> Self {
        Self { store, path: format!("{scope}/{key}"), key_start: scope.len() + 1 }
    }

    pub fn key(&self) -> &str {
        &self.path[self.key_start..]
    }
}

pub struct Contents {
    pub saved: Saved,
    pub user_ids: Vec<f64>,
    pub metadata: Payload,
}

/// Times are Unix milliseconds.
pub struct Version {
    /// Later versions sort later.
    pub id: String,
    pub key_created: i64,
    pub written: i64,
    /// Absent in the tombstone that a removal leaves.
    pub contents: Option<Contents>,
}

/// A version that is not a tombstone, if there is one.
pub type Found = Option<Rc<Version>>;

#[derive(Default)]
pub struct Entry {
    /// Oldest first.
    versions: Vec<Rc<Version>>,
    read: Meter,
    written: Meter,
}

impl Entry {
    /// The versions that have not expired.
    pub fn versions(&self, now: i64) -> &[Rc<Version>] {
        let old = self.versions.partition_point(|version| version.written + RETENTION <= now);
        // A version expires 30 days after it was replaced, so the newest of the old versions is still kept.
        let is_kept = old > 0 && self.versions[old - 1].contents.is_some();
        &self.versions[old - usize::from(is_kept)..]
    }

    pub fn latest(&self) -> Found {
        living(self.versions.last())
    }
}

/// All that one data store holds.
#[derive(Default)]
pub struct Shelf {
    pub created: i64,
    pub updated: i64,
    pub entries: BTreeMap<String, Entry>,
    /// An ordered store's entries, as `scope/`, value and key.
    pub ranking: BTreeSet<(String, i64, String)>,
}

#[derive(Default)]
pub struct Backend {
    pub shelves: BTreeMap<StoreId, Shelf>,
    writes: u64,
}

pub fn now(scope: &Scope) -> i64 {
    (scope.world.clock.unix_time() * 1000.0) as i64
}

pub fn living(version: Option<&Rc<Version>>) -> Found {
    version.filter(|version| version.contents.is_some()).cloned()
}

fn charge(scope: &Scope, meter: &mut Meter, contents: Option<&Contents>, limit: usize) -> Result<()> {
    if meter.admits(scope, contents.map_or(1, |contents| contents.saved.size.div_ceil(1024)), limit) {
        return Ok(());
    }
    fail("KeyThrottled: The request rate exceeds the allowed maximum for the key.")
}

impl Backend {
    pub fn entry(&self, address: &Address) -> Option<&Entry> {
        self.shelves.get(&address.store)?.entries.get(&address.path)
    }

    fn entry_mut(&mut self, address: &Address) -> Option<&mut Entry> {
        self.shelves.get_mut(&address.store)?.entries.get_mut(&address.path)
    }

    pub fn latest(&self, address: &Address) -> Found {
        self.entry(address)?.latest()
    }

    /// The version that `choose` picks, which counts against the key's throughput.
    pub fn read(
        &mut self,
        scope: &Scope,
        address: &Address,
        choose: impl FnOnce(&[Rc<Version>]) -> Option<&Rc<Version>>,
    ) -> Result<Found> {
        let Some(entry) = self.entry_mut(address) else { return Ok(None) };
        let found = living(choose(entry.versions(now(scope))));
        charge(scope, &mut entry.read, found.as_ref().and_then(|it| it.contents.as_ref()), KILOBYTES_READ_PER_MINUTE)?;
        Ok(found)
    }

    /// Adds a version, or without `contents` a tombstone.
    pub fn write(&mut self, scope: &Scope, address: &Address, contents: Option<Contents>) -> Result<Found> {
        let now = now(scope);
        let shelf =
            self.shelves.entry(address.store.clone()).or_insert_with(|| Shelf { created: now, ..Shelf::default() });
        let entry = shelf.entries.entry(address.path.clone()).or_default();
        charge(scope, &mut entry.written, contents.as_ref(), KILOBYTES_WRITTEN_PER_MINUTE)?;
        let previous = entry.latest();
        if address.store.is_ordered {
            let rank = |contents: Option<&Contents>| {
                Some((address.path[..address.key_start].into(), contents?.saved.integer()?, address.key().into()))
            };
            if let Some(old) = rank(previous.as_ref().and_then(|it| it.contents.as_ref())) {
                shelf.ranking.remove(&old);
            }
            if let Some(new) = rank(contents.as_ref()) {
                shelf.ranking.insert(new);
            }
            entry.versions.clear();
        } else if contents.is_some() && previous.as_ref().is_some_and(|it| it.written / HOUR == now / HOUR) {
            // A key keeps one version for each hour of UTC.
            entry.versions.pop();
        }
        note_write(scope);
        self.writes += 1;
        shelf.updated = now;
        let key_created = previous.map_or(now, |previous| previous.key_created);
        let id = format!("{key_created:016X}.{:010X}.{now:016X}.01", self.writes);
        entry.versions.push(Rc::new(Version { id, key_created, written: now, contents }));
        Ok(entry.latest())
    }

    pub fn remove_version(&mut self, address: &Address, id: &str) {
        if let Some(entry) = self.entry_mut(address) {
            entry.versions.retain(|version| version.id != id);
        }
    }
}
