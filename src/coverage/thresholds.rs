//! Whether coverage is high enough.

use super::data::{Coverage, Totals};
use crate::config::{CoverageSettings, Thresholds};

/// A line for each threshold that is missed.
pub fn misses(settings: &CoverageSettings, coverage: &Coverage) -> Vec<String> {
    let (overall, each) = (&settings.thresholds, &settings.file_thresholds);
    if overall.in_order().iter().chain(&each.in_order()).all(Option::is_none) {
        return Vec::new();
    }
    let mut misses: Vec<_> = below(overall, Totals::of(coverage.values()), "all files").collect();
    misses.extend(coverage.iter().flat_map(|(path, file)| below(each, file.totals(), path)));
    if coverage.is_empty() || coverage.values().any(|file| file.unmeasured.is_some()) {
        misses.push("coverage: thresholds cannot be met by what is not measured; correct it, or exclude it".into());
    }
    misses
}

fn below(thresholds: &Thresholds, totals: Totals, subject: &str) -> impl Iterator<Item = String> {
    totals.named().into_iter().zip(thresholds.in_order()).filter_map(move |((name, ratio), least)| {
        let least = least.filter(|least| ratio.percent() < least.0)?.0;
        Some(format!("coverage: {name} of {subject} are at {ratio}, below the threshold of {least}%"))
    })
}
