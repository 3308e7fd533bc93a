//! The files and folders that specs have read, listed or asked about, such as through `@lune/fs`.
//!
//! They may be anywhere, and may not exist yet, so they are checked a few times a second and not watched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::config::paths_in;

/// Two writes this close together may leave a file with the same time.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

#[derive(PartialEq)]
enum Contents {
    Missing,
    File(blake3::Hash),
    Folder(BTreeSet<PathBuf>),
    /// A device or a pipe, or a file that is empty or cannot be read.
    Blank,
}

struct Fixture {
    contents: Contents,
    /// The size and time that it had then. While they stay the same, it is not read again.
    stamp: Option<(u64, SystemTime)>,
}

impl Fixture {
    fn read(path: &Path) -> Self {
        let stamp = stamp_of(path).filter(|(_, time)| time.elapsed().is_ok_and(|age| age > CLOCK_GRAIN));
        let contents = match path.metadata() {
            Err(_) => Contents::Missing,
            Ok(it) if it.is_dir() => Contents::Folder(paths_in(path).collect()),
            Ok(it) if it.is_file() && it.len() > 0 => {
                std::fs::read(path).map_or(Contents::Blank, |bytes| Contents::File(blake3::hash(&bytes)))
            }
            Ok(_) => Contents::Blank,
        };
        Self { contents, stamp }
    }
}

fn stamp_of(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

#[derive(Default)]
pub struct Fixtures(BTreeMap<PathBuf, Fixture>);

impl Fixtures {
    /// Follows only these paths from now on. Each new one starts as it is now, since its spec may have written it.
    pub fn follow(&mut self, paths: BTreeSet<PathBuf>) {
        self.0.retain(|path, _| paths.contains(path));
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| Fixture::read(path));
        }
    }

    /// Looks at each again, and gives one that has changed since the last look.
    pub fn refresh(&mut self) -> Option<PathBuf> {
        let mut changed = None;
        for (path, fixture) in &mut self.0 {
            if fixture.stamp.is_none() || fixture.stamp != stamp_of(path) {
                let before = std::mem::replace(fixture, Fixture::read(path));
                if before.contents != fixture.contents {
                    changed = Some(path.clone());
                }
            }
        }
        changed
    }
}
