//! One project's bytecode, as a file in the user's own cache folder.
//!
//! The file starts with the size that it had when it was last written afresh. Each record after that
//! is a key, a checksum, a length and that many bytes, all little-endian. Runs append to it.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytes::{Buf, Bytes};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Key;
use crate::vm::compile::{Bytecode, compiler_identity};

/// Once a pack has grown by this much and doubled, it is written afresh with only what the run used.
const SLACK: u64 = 4 << 20;
/// Past this, the packs that were written longest ago are removed.
const FOLDER_LIMIT: u64 = 256 << 20;
/// What a small pack counts for, so that the folder stays quick to list.
const LEAST_WEIGHT: u64 = 1 << 20;
const RECORD_HEADER: u64 = 16 + 8 + 4;

pub struct Pack {
    path: PathBuf,
    records: FxHashMap<Key, (u64, Bytes)>,
    size: u64,
    /// Absent if the file is missing or damaged.
    fresh_size: Option<u64>,
}

fn checksum(key: Key, bytecode: &[u8]) -> u64 {
    xxh3_64_with_seed(bytecode, key as u64 ^ (key >> 64) as u64)
}

fn next_record(rest: &mut Bytes) -> Option<(Key, (u64, Bytes))> {
    let (key, checksum) = (rest.try_get_u128_le().ok()?, rest.try_get_u64_le().ok()?);
    let length = rest.try_get_u32_le().ok()? as usize;
    (length <= rest.len()).then(|| (key, (checksum, rest.split_to(length))))
}

fn size_of(records: &[(Key, Bytecode)]) -> u64 {
    records.iter().map(|(_, bytecode)| RECORD_HEADER + bytecode.0.len() as u64).sum()
}

impl Pack {
    /// Luau trusts bytecode, so none is read from a folder that came with the project.
    pub fn open(root: &Path) -> Option<Self> {
        let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let folder = chosen
            .or_else(dirs::cache_dir)
            .filter(|folder| !folder.starts_with(root))?
            .join("perilune")
            .join("bytecode");
        let name = xxh3_64(&[compiler_identity().as_bytes(), root.as_os_str().as_encoded_bytes()].concat());
        let path = folder.join(format!("{name:016x}"));

        let mut rest = Bytes::from(fs::read(&path).unwrap_or_default());
        let (size, mut records) = (rest.len() as u64, FxHashMap::default());
        let mut fresh_size = rest.try_get_u64_le().ok().filter(|&fresh_size| fresh_size <= size);
        while fresh_size.is_some() && rest.has_remaining() {
            match next_record(&mut rest) {
                Some((key, record)) => _ = records.insert(key, record),
                None => fresh_size = None,
            }
        }
        Some(Self { path, records, size, fresh_size })
    }

    pub fn has(&self, key: Key) -> bool {
        self.records.contains_key(&key)
    }

    pub fn get(&mut self, key: Key) -> Option<Bytecode> {
        let (expected, bytes) = self.records.get(&key)?;
        let is_whole = checksum(key, bytes) == *expected;
        self.fresh_size = self.fresh_size.filter(|_| is_whole);
        is_whole.then(|| Bytecode(bytes.clone()))
    }

    /// `old` is what this run took from the pack.
    pub fn add(&mut self, new: &[(Key, Bytecode)], old: &[(Key, Bytecode)]) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder)?;
        let mut file = File::options().create(true).truncate(false).write(true).open(&self.path)?;
        // Another run is writing much the same.
        file.try_lock()?;

        let mut kept = &[][..];
        self.size = file.seek(SeekFrom::End(0))? + size_of(new);
        if self.fresh_size.is_none_or(|fresh_size| self.size > 2 * fresh_size + SLACK) {
            self.size = 8 + size_of(old) + size_of(new);
            (self.fresh_size, kept) = (Some(self.size), old);
            // ext4 writes a file out as it is closed, if it has been emptied.
            file.set_len(8)?;
            file.rewind()?;
            file.write_all(&self.size.to_le_bytes())?;
            trim(folder, FOLDER_LIMIT.saturating_sub(self.size))?;
        }
        let mut writer = BufWriter::with_capacity(64 << 10, file);
        for (key, Bytecode(bytes)) in kept.iter().chain(new) {
            writer.write_all(&key.to_le_bytes())?;
            writer.write_all(&checksum(*key, bytes).to_le_bytes())?;
            writer.write_all(&(bytes.len() as u32).to_le_bytes())?;
            writer.write_all(bytes)?;
        }
        writer.flush()
    }
}

fn trim(folder: &Path, limit: u64) -> io::Result<()> {
    let described = fs::read_dir(folder)?.flatten().filter_map(|entry| Some((entry.metadata().ok()?, entry.path())));
    let mut packs: Vec<_> = described.collect();
    packs.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    let mut total = 0;
    for (metadata, path) in packs {
        total += metadata.len().max(LEAST_WEIGHT);
        if total > limit {
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}
