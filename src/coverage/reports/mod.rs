//! Coverage in each format.

mod cobertura;
mod html;
mod lcov;
mod table;

use std::path::Path;

use serde_json::{Map, Value, json};

use super::data::{Coverage, Totals};
use super::istanbul;
use crate::config::{CoverageReporter, Problem, Settings, write_in_place};
use crate::report::xml::attribute as escape;

/// Writes the reports that are files, and gives those that are for the terminal.
pub fn write(settings: &Settings, coverage: &Coverage) -> Result<String, Problem> {
    let (options, mut shown) = (&settings.coverage, String::new());
    let save = |name: &str, text: String| save(&options.directory.join(name), text);
    let for_merging =
        Some(&CoverageReporter::Json).filter(|json| options.is_partial && !options.reporters.contains(json));
    for reporter in options.reporters.iter().chain(for_merging) {
        match reporter {
            CoverageReporter::Text => shown.push_str(&table::files(coverage)),
            CoverageReporter::TextSummary => shown.push_str(&table::summary(coverage)),
            CoverageReporter::Lcov => save("lcov.info", lcov::write(coverage))?,
            CoverageReporter::Html => html::pages(coverage).try_for_each(|(name, page)| save(&name, page))?,
            CoverageReporter::Cobertura => save("cobertura-coverage.xml", cobertura::write(&settings.root, coverage))?,
            CoverageReporter::Json => save(istanbul::FILE_NAME, istanbul::write(coverage))?,
            CoverageReporter::JsonSummary => save("coverage-summary.json", json_summary(coverage))?,
        }
    }
    Ok(shown)
}

fn save(path: &Path, text: String) -> Result<(), Problem> {
    write_in_place(path, &text).map_err(|error| {
        let message = format!("could not write {}: {error}", path.display());
        Problem::new(message, "choose a folder that can be written, with --coverage-directory")
    })
}

fn json_summary(coverage: &Coverage) -> String {
    let entry = |totals: Totals| {
        Value::from_iter(totals.named().map(|(name, ratio)| {
            (name, json!({ "total": ratio.total, "covered": ratio.covered, "skipped": 0, "pct": ratio.percent() }))
        }))
    };
    let mut summary = Map::from_iter([("total".into(), entry(Totals::of(coverage.values())))]);
    summary.extend(coverage.iter().map(|(path, file)| (path.clone(), entry(file.totals()))));
    Value::Object(summary).to_string()
}

#[derive(Clone, Copy)]
enum Grade {
    Low,
    Medium,
    High,
}

impl Grade {
    /// By Istanbul's marks.
    fn of(percent: f64) -> Self {
        match percent {
            ..50.0 => Self::Low,
            50.0..80.0 => Self::Medium,
            _ => Self::High,
        }
    }
}
