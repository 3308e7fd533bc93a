//! Which specs a save calls for, going by what each loaded when it last ran.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::inputs::{Inputs, differences, settings_files};
use crate::config::Settings;
use crate::event::FileResult;
use crate::place::{is_script, is_typescript};
use crate::plan::{Plan, Spec};

/// For each spec whose last result still stands, the files that its world loaded.
#[derive(Default)]
pub struct Standing {
    loaded: BTreeMap<String, Arc<[PathBuf]>>,
    specs: BTreeSet<PathBuf>,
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

    pub fn loaded(&self) -> impl Iterator<Item = &PathBuf> {
        let mut seen = BTreeSet::new();
        self.loaded.values().filter(move |list| seen.insert(list.as_ptr())).flat_map(|list| &**list)
    }

    pub fn clear(&mut self) {
        self.loaded.clear();
    }

    /// Forgets the results that the changes from `before` to `after` could have altered.
    pub fn outdate(&mut self, settings: &Settings, plan: &Plan, before: &Inputs, after: &Inputs) {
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
            is_script(file) && (is_edit || is_spec) || is_typescript(file) || snapshots.contains(*file)
        };
        let are_traceable =
            changed.iter().all(is_traceable) && !settings_files(settings).any(|file| changed.contains(&file));
        let is_outdated = |file: &PathBuf| changed.contains(file) || after.get(file).is_some_and(|it| it.reads_files);
        let mut judged = BTreeMap::new();
        self.loaded.retain(|_, list| {
            are_traceable && !*judged.entry(list.as_ptr()).or_insert_with(|| list.iter().any(is_outdated))
        });
        self.specs = specs;
    }
}
