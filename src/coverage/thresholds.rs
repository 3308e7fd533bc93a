//! Whether coverage is high enough.

use super::data::{Coverage, totals_of};
use crate::config::{CoverageSettings, Settings, Thresholds};
use crate::event::{Note, Totals};

/// A note for each threshold that is missed. A part of a run can only miss them by what it did not measure.
pub fn misses(settings: &CoverageSettings, coverage: &Coverage) -> Vec<Note> {
    let mut misses = Vec::new();
    if !settings.has_thresholds() {
        return misses;
    }
    let totals = totals_of(coverage.values());
    if !settings.is_partial {
        misses.extend(below(&settings.thresholds, totals, None));
        misses.extend(
            coverage.iter().flat_map(|(path, file)| below(&settings.file_thresholds, file.totals(), Some(path))),
        );
    }
    if totals.lines.total == 0 || coverage.values().any(|file| file.unmeasured.is_some()) {
        misses.push("coverage: thresholds cannot be met by what is not measured; correct it, or exclude it".into());
    }
    misses
}

/// A note for each `include` that names a missing file or folder. The thresholds were meant for what is in it.
pub fn mistyped_includes(settings: &Settings) -> Vec<Note> {
    let missing = settings.coverage.include.starts.iter().filter(|start| !settings.root.join(start).exists());
    missing.map(|start| format!("coverage: `include` names {}, which does not exist", start.display()).into()).collect()
}

fn below(thresholds: &Thresholds, totals: Totals, file: Option<&str>) -> impl Iterator<Item = Note> {
    totals.named().into_iter().zip(thresholds.in_order()).filter_map(move |((name, ratio), least)| {
        let least = least.filter(|least| ratio.percent() < least.0)?.0;
        Some(Note::MissedThreshold { measure: name, file: file.map(str::to_owned), reached: ratio, threshold: least })
    })
}
