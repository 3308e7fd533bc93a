//! Adding up the coverage of several runs.

use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use super::data::{self, Coverage};
use super::istanbul;
use crate::config::{Problem, Settings, read_text};
use crate::place::read_script;

/// A part is a run's JSON report, or the folder that holds it.
pub fn file_of_part(part: &Path) -> PathBuf {
    if part.is_dir() { part.join(istanbul::FILE_NAME) } else { part.to_owned() }
}

/// The thresholds of `settings` are raised to those that the parts left for the merge to apply.
pub fn merge(settings: &mut Settings, parts: &[PathBuf]) -> Result<Coverage, Problem> {
    let mut merged = Coverage::new();
    for part in parts {
        let part = file_of_part(part);
        let (coverage, goals) = istanbul::read(&read_text(&part)?).map_err(|reason| {
            let message = format!("{} is not perilune's JSON coverage: {reason}", part.display());
            Problem::new(message, "`perilune test --coverage-partial` writes what can be merged")
        })?;
        let options = &mut settings.coverage;
        options.thresholds = options.thresholds.stricter(goals.all_files);
        options.file_thresholds = options.file_thresholds.stricter(goals.each_file);
        for (path, file) in coverage {
            match merged.entry(path) {
                Entry::Vacant(entry) => _ = entry.insert(file),
                Entry::Occupied(mut sum) if sum.get().hash == file.hash && sum.get().outline == file.outline => {
                    sum.get_mut().add(&file.hits);
                }
                Entry::Occupied(sum) => {
                    let message = format!("{} measured another version of {}", part.display(), sum.key());
                    return Err(Problem::new(message, "run every part on one commit, with one version of perilune"));
                }
            }
        }
    }
    for (path, file) in &mut merged {
        let on_disk = Some(settings.root.join(path)).filter(|path| path.is_file());
        file.text = on_disk.map(|path| read_script(&path)).filter(|text| data::hash(text) == file.hash);
    }
    Ok(merged)
}
