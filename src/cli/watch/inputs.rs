//! The files that a run depends on, and how they differ from when it last ran.
//!
//! The system's events only say where to look. Contents decide, so an editor's temporary files, a save
//! by renaming and a rebuild that writes the same output again all come down to what really changed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::place::ProjectFile;

const CODE: [&str; 4] = ["luau", "lua", "ts", "tsx"];
/// What Rojo makes instances of.
const DATA: [&str; 9] = ["json", "jsonc", "toml", "yaml", "yml", "csv", "txt", "rbxm", "rbxmx"];
const MANIFESTS: [&str; 7] =
    ["perilune.toml", "wally.toml", "pesde.toml", "package.json", "tsconfig.json", ".luaurc", ".gitignore"];

pub type Hashes = BTreeMap<PathBuf, blake3::Hash>;

#[derive(Clone, Default, PartialEq)]
pub struct Scope {
    root: PathBuf,
    /// What the place is made from, which may lie outside the root.
    pub mounts: Vec<PathBuf>,
    /// What runs write themselves.
    reports: Vec<PathBuf>,
}

impl Scope {
    pub fn new(settings: &Settings, mounts: Vec<PathBuf>) -> Self {
        Self { root: settings.root.clone(), mounts, reports: settings.report.files().cloned().collect() }
    }

    fn is_mounted(&self, path: &Path) -> bool {
        self.mounts.iter().any(|mount| path.starts_with(mount))
    }

    fn enters(&self, folder: &Path) -> bool {
        let is_foreign = |name: &str| name.starts_with('.') || name == "node_modules";
        let is_open_below = |base: &PathBuf| {
            folder.strip_prefix(base).is_ok_and(|rest| !rest.iter().filter_map(|name| name.to_str()).any(is_foreign))
        };
        self.mounts.iter().chain([&self.root]).any(is_open_below)
    }

    fn includes(&self, file: &Path) -> bool {
        let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let has_extension = |kinds: &[&str]| file.extension().is_some_and(|it| kinds.iter().any(|kind| it == *kind));
        let is_content = has_extension(&CODE) || has_extension(&DATA) && self.is_mounted(file);
        let is_input = MANIFESTS.contains(&name) || ProjectFile::is_named(file) || is_content && !name.starts_with('.');
        self.mounts.iter().any(|mount| mount == file)
            || is_input && file.parent().is_some_and(|it| self.enters(it)) && !self.reports.iter().any(|it| it == file)
    }

    /// Brings `hashes` up to date for `path` and all beneath it.
    pub fn refresh(&self, hashes: &mut Hashes, path: &Path) {
        let known = hashes.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).map(|(file, _)| file);
        let known: Vec<_> = known.take_while(|file| file.starts_with(path)).cloned().collect();
        known.iter().for_each(|file| _ = hashes.remove(file));
        self.read(hashes, path, &mut Vec::new());
        for mount in self.mounts.iter().filter(|mount| mount.starts_with(path)) {
            self.read(hashes, mount, &mut Vec::new());
        }
    }

    /// Adds the files that `hashes` lacks.
    pub fn complete(&self, hashes: &mut Hashes) {
        self.mounts.iter().chain([&self.root]).for_each(|path| self.read(hashes, path, &mut Vec::new()));
    }

    /// `above` holds the real folders on the way here, since a link may lead back to one.
    fn read(&self, hashes: &mut Hashes, path: &Path, above: &mut Vec<PathBuf>) {
        if !path.is_dir() {
            if !hashes.contains_key(path) && self.includes(path) && path.is_file() {
                hashes.extend(std::fs::read(path).ok().map(|bytes| (path.to_owned(), blake3::hash(&bytes))));
            }
        } else if let Some(real) = dunce::canonicalize(path).ok().filter(|it| self.enters(path) && !above.contains(it))
        {
            above.push(real);
            let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
            entries.for_each(|entry| self.read(hashes, &entry.path(), above));
            above.pop();
        }
    }
}

/// The files that were edited, added or removed.
pub fn differences<'a>(before: &'a Hashes, after: &'a Hashes) -> Vec<&'a PathBuf> {
    let removed = before.keys().filter(|file| !after.contains_key(*file));
    after.iter().filter(|(file, hash)| before.get(*file) != Some(hash)).map(|(file, _)| file).chain(removed).collect()
}
