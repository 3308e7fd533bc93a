//! The aliases that a project's `.luaurc` files define.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::config::read_text;

pub struct Alias {
    /// Without its `@`. A `require` may write it in either case.
    pub name: String,
    /// As it is written. It starts from `folder`, or with another alias.
    pub target: String,
    pub folder: PathBuf,
}

/// Those of every folder above one of these `files`.
pub fn aliases_above<'a>(files: impl Iterator<Item = &'a Path>) -> Vec<Alias> {
    let mut folders: FxHashSet<&OsStr> = FxHashSet::default();
    for file in files {
        for folder in file.ancestors().skip(1) {
            if !folders.insert(folder.as_os_str()) {
                break;
            }
        }
    }
    folders.into_par_iter().flat_map_iter(|folder| aliases_in(folder.as_ref())).collect()
}

/// A file that cannot be read has none. The `require` that needs it will say why.
fn aliases_in(folder: &Path) -> Vec<Alias> {
    let Ok(text) = read_text(&folder.join(".luaurc")) else { return Vec::new() };
    let config: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default();
    let alias = |(name, target): (&String, &Value)| {
        Some(Alias { name: name.clone(), target: target.as_str()?.to_owned(), folder: folder.to_owned() })
    };
    config["aliases"].as_object().into_iter().flatten().filter_map(alias).collect()
}
