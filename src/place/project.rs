//! What a Rojo project file refers to, read without loading any of it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::place_file::refuse_lfs_pointer;
use super::project_error;
use crate::config::{Problem, Settings, normalize, read_text};

const DEFAULT_NAMES: [&str; 2] = ["default.project.json", "default.project.jsonc"];

pub struct ProjectFile {
    pub text: String,
    /// Whether its tree is a whole game, rather than a library or a model.
    pub is_place: bool,
    pub has_sync_rules: bool,
    pub mounts: Vec<Mount>,
}

/// One `$path`.
pub struct Mount {
    pub written: String,
    pub is_optional: bool,
}

impl ProjectFile {
    pub fn is_named(path: &Path) -> bool {
        librojo::Project::is_project_file(path)
    }

    pub fn is_default(path: &Path) -> bool {
        DEFAULT_NAMES.iter().any(|name| path.ends_with(name))
    }

    /// The project that Rojo loads in place of `path`, if there is one.
    pub fn standing_for(path: &Path) -> Option<PathBuf> {
        if Self::is_named(path) {
            return Some(path.to_owned());
        }
        DEFAULT_NAMES.iter().map(|name| path.join(name)).find(|file| file.is_file())
    }

    pub fn read(settings: &Settings, file: &Path) -> Result<Self, Problem> {
        let text = read_text(file)?;
        refuse_lfs_pointer(settings, file, text.as_bytes())?;
        Self::parse(&settings.show(file), text)
    }

    pub(super) fn parse(shown: &str, text: String) -> Result<Self, Problem> {
        let json: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default())
            .map_err(|error| Problem::bad_json(shown, &error))?;
        // Rojo's loader drops the reason from this error.
        librojo::Project::deserialize(&json)
            .map_err(|error| project_error::in_format(shown, &text, &json, &error.to_string()))?;
        let mut mounts = Vec::new();
        collect_mounts(&json["tree"], &mut mounts);
        let is_place = json["tree"]["$className"] == "DataModel";
        Ok(Self { text, is_place, has_sync_rules: json.get("syncRules").is_some(), mounts })
    }

    /// The files and folders that the project in `file` mounts, through nested projects too.
    pub fn mounted_paths(&self, settings: &Settings, file: &Path) -> Vec<PathBuf> {
        let (mut paths, mut seen) = (Vec::new(), vec![file.to_owned()]);
        let mut pending = self.paths_from(settings, file);
        while let Some(path) = pending.pop() {
            match Self::standing_for(&path) {
                Some(nested) if seen.contains(&nested) => {}
                Some(nested) => {
                    pending.extend(
                        Self::read(settings, &nested).iter().flat_map(|project| project.paths_from(settings, &nested)),
                    );
                    seen.push(nested);
                }
                None => paths.push(path),
            }
        }
        paths
    }

    fn paths_from(&self, settings: &Settings, file: &Path) -> Vec<PathBuf> {
        let paths = self.mounts.iter().map(|mount| normalize(file.parent().unwrap_or(file), &mount.written));
        paths.map(|path| as_on_disk(&settings.root, &path)).collect()
    }
}

/// `path` in the case that the disk has it in. Windows and macOS find it in any, and it must still be one file.
pub(super) fn as_on_disk(root: &Path, path: &Path) -> PathBuf {
    let lower = |path: &Path| path.to_string_lossy().to_lowercase();
    let stored = || {
        let [real, real_root] = [path, root].map(|path| dunce::canonicalize(path).ok());
        Some(root.join(real?.strip_prefix(real_root?).ok()?))
    };
    stored().filter(|stored| lower(stored) == lower(path)).unwrap_or_else(|| path.to_owned())
}

fn collect_mounts(node: &Value, mounts: &mut Vec<Mount>) {
    let optional = node["$path"]["optional"].as_str();
    if let Some(written) = optional.or(node["$path"].as_str()) {
        mounts.push(Mount { written: written.to_owned(), is_optional: optional.is_some() });
    }
    for (name, child) in node.as_object().into_iter().flatten() {
        if !name.starts_with('$') {
            collect_mounts(child, mounts);
        }
    }
}
