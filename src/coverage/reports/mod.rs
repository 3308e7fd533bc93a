//! Coverage in each format.

mod cobertura;
mod html;
mod lcov;
mod table;

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::data::{Coverage, Totals};
use super::istanbul;
use crate::config::{CoverageReporter, CoverageSettings, Problem, Settings};
use crate::report::files;
use crate::report::xml::attribute as escape;

/// Nothing for a report that is for the terminal. Of HTML, the page that leads to the rest.
fn file_name(reporter: CoverageReporter) -> Option<&'static str> {
    match reporter {
        CoverageReporter::Text | CoverageReporter::TextSummary => None,
        CoverageReporter::Lcov => Some("lcov.info"),
        CoverageReporter::Html => Some("index.html"),
        CoverageReporter::Cobertura => Some("cobertura-coverage.xml"),
        CoverageReporter::Json => Some(istanbul::FILE_NAME),
        CoverageReporter::JsonSummary => Some("coverage-summary.json"),
    }
}

/// The files that a run with these settings writes.
pub fn report_files(options: &CoverageSettings) -> Vec<PathBuf> {
    let reporters = options.reporters.iter().filter(|_| options.enabled);
    reporters.filter_map(|&reporter| file_name(reporter)).map(|name| options.directory.join(name)).collect()
}

/// Writes the reports that are files, and gives those that are for the terminal.
pub fn write(settings: &Settings, coverage: &Coverage) -> Result<String, Problem> {
    let (options, mut shown) = (&settings.coverage, String::new());
    let save = |name: &str, text: &str| files::write(&settings.root, &options.directory.join(name), text);
    for &reporter in &options.reporters {
        let text = match reporter {
            CoverageReporter::Text => table::files(coverage),
            CoverageReporter::TextSummary => table::summary(coverage),
            CoverageReporter::Lcov => lcov::write(coverage),
            CoverageReporter::Html => {
                html::source_pages(coverage).try_for_each(|(name, page)| save(&name, &page))?;
                html::index(coverage)
            }
            CoverageReporter::Cobertura => cobertura::write(&settings.root, coverage),
            CoverageReporter::Json => istanbul::write(coverage, options.goals()),
            CoverageReporter::JsonSummary => json_summary(coverage),
        };
        match file_name(reporter) {
            Some(name) => save(name, &text)?,
            None => shown.push_str(&text),
        }
    }
    Ok(shown)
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
