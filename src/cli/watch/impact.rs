//! Which specs a save calls for, going by what each loaded when it last ran.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inputs::{Hashes, differences};
use crate::event::FileResult;
use crate::plan::{Plan, Spec};

/// For each spec whose last result still stands, the files that its world loaded.
#[derive(Default)]
pub struct Standing {
    loaded: BTreeMap<String, Vec<PathBuf>>,
    specs: BTreeSet<PathBuf>,
}

fn has_extension(file: &Path, kinds: [&str; 2]) -> bool {
    file.extension().is_some_and(|extension| kinds.iter().any(|kind| extension == *kind))
}

impl Standing {
    pub fn record(&mut self, file: &FileResult) {
        // A world that crashed says nothing of what it loaded.
        if !file.loaded.is_empty() {
            self.loaded.insert(file.path.clone(), file.loaded.clone());
        }
    }

    pub fn contains(&self, spec: &Spec) -> bool {
        self.loaded.contains_key(&spec.shown_path)
    }

    pub fn clear(&mut self) {
        self.loaded.clear();
    }

    /// Forgets the results that the changes from `before` to `after` could have altered.
    pub fn outdate(&mut self, plan: &Plan, before: &Hashes, after: &Hashes) {
        let specs: BTreeSet<_> = plan.specs.iter().flat_map(|spec| spec.file.clone()).collect();
        let changed: BTreeSet<_> = differences(before, after).into_iter().collect();
        let mut snapshots = BTreeSet::new();
        for (spec, snapshot) in plan.specs.iter().filter_map(|spec| Some((spec, spec.snapshot_file()?))) {
            if changed.contains(&snapshot) {
                self.loaded.remove(&spec.shown_path);
                snapshots.insert(snapshot);
            }
        }
        // Anything but these alters the tree or the settings, which any spec may see without loading it.
        let is_traceable = |file: &&PathBuf| {
            let is_edit = before.contains_key(*file) && after.contains_key(*file);
            let is_spec = specs.contains(*file) || self.specs.contains(*file);
            has_extension(file, ["luau", "lua"]) && (is_edit || is_spec)
                || has_extension(file, ["ts", "tsx"])
                || snapshots.contains(*file)
        };
        let are_traceable = changed.iter().all(is_traceable);
        self.loaded.retain(|_, loaded| are_traceable && !loaded.iter().any(|file| changed.contains(file)));
        self.specs = specs;
    }
}
