//! The `[coverage]` settings.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Globs;
use super::schema::with_aliases;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CoverageSettings {
    /// Whether to measure coverage.
    pub enabled: bool,
    /// The folder that coverage reports go in.
    pub directory: PathBuf,
    /// Which coverage reports to make.
    pub reporters: Vec<CoverageReporter>,
    /// Globs or folders to measure. One that starts with `!` takes files away. By default, every script of the project but tests and packages.
    pub include: Inclusions,
    /// Globs or folders not to measure.
    pub exclude: Globs,
    /// The least coverage of all the files together. Below it, the run fails.
    pub thresholds: Thresholds,
    /// The least coverage of each file on its own. Below it, the run fails.
    pub file_thresholds: Thresholds,
    /// Whether this run is one of several, which are judged once they are merged.
    #[serde(skip)]
    pub is_partial: bool,
    /// Whether `--no-coverage` was given, after which nothing turns it on.
    #[serde(skip)]
    pub is_turned_off: bool,
}

impl Default for CoverageSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            directory: "coverage".into(),
            reporters: vec![CoverageReporter::Text, CoverageReporter::Lcov],
            include: Inclusions::default(),
            exclude: Globs::default(),
            thresholds: Thresholds::default(),
            file_thresholds: Thresholds::default(),
            is_partial: false,
            is_turned_off: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, clap::ValueEnum, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(transform = with_aliases(&["lcovonly"]))]
pub enum CoverageReporter {
    Text,
    TextSummary,
    #[serde(alias = "lcovonly")]
    #[value(alias = "lcovonly")]
    Lcov,
    Html,
    Cobertura,
    Json,
    JsonSummary,
}

/// Globs, of which one that starts with `!` takes files away.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>")]
pub struct Inclusions {
    kept: Option<Globs>,
    dropped: Globs,
    /// For each glob that keeps files, the file or folder that it names before its first wildcard.
    pub starts: Vec<PathBuf>,
}

impl TryFrom<Vec<String>> for Inclusions {
    type Error = String;
    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        for pattern in patterns.iter().map(|pattern| expand(pattern)).collect::<Result<Vec<_>, _>>()?.concat() {
            let negated = pattern.strip_prefix('!');
            let list = if negated.is_some() { &mut dropped } else { &mut kept };
            list.push(negated.unwrap_or(&pattern).trim_start_matches("<rootDir>/").to_owned());
        }
        let start_of = |glob: &String| {
            let names = glob.split(['/', '\\']).take_while(|name| !name.contains(['*', '?', '[', '{']));
            PathBuf::from(names.collect::<Vec<_>>().join("/"))
        };
        let starts = kept.iter().map(start_of).collect();
        let compile = |patterns: Vec<String>| Globs::try_from(patterns).map_err(|error| error.to_string());
        Ok(Self { kept: (!kept.is_empty()).then(|| compile(kept)).transpose()?, dropped: compile(dropped)?, starts })
    }
}

/// Spells out Jest's `@(a|b)` and `?(a|b)`. Taken as text they would match nothing, and leave files unmeasured.
fn expand(pattern: &str) -> Result<Vec<String>, String> {
    let opener = ["@(", "?(", "+(", "*(", "!("].iter().filter_map(|opener| pattern.find(opener)).min();
    let Some(start) = opener else { return Ok(vec![pattern.to_owned()]) };
    let (before, sign) = (&pattern[..start], &pattern[start..=start]);
    let group = pattern[start + 2..].split_once(')').filter(|(inner, _)| "@?".contains(sign) && !inner.contains('('));
    let (inner, after) = group.ok_or_else(|| format!("write \"{pattern}\" without `{sign}(`, as several globs"))?;
    let choices = inner.split('|').chain((sign == "?").then_some(""));
    let expanded = choices.map(|choice| expand(&format!("{before}{choice}{after}")));
    Ok(expanded.collect::<Result<Vec<_>, _>>()?.concat())
}

impl Inclusions {
    pub fn is_given(&self) -> bool {
        self.kept.is_some()
    }

    /// Of one file, by all of its `paths`.
    pub fn keeps(&self, paths: &[&Path]) -> bool {
        let matches = |globs: &Globs| paths.iter().any(|path| globs.matches(path));
        self.kept.as_ref().is_none_or(matches) && !matches(&self.dropped)
    }
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// The percentage of statements that must run. By default, any will do.
    pub statements: Option<Percent>,
    /// The percentage of branches that must run. By default, any will do.
    pub branches: Option<Percent>,
    /// The percentage of functions that must run. By default, any will do.
    pub functions: Option<Percent>,
    /// The percentage of lines that must run. By default, any will do.
    pub lines: Option<Percent>,
}

/// All the thresholds of a run.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Goals {
    pub all_files: Thresholds,
    pub each_file: Thresholds,
}

impl CoverageSettings {
    pub fn goals(&self) -> Goals {
        Goals { all_files: self.thresholds, each_file: self.file_thresholds }
    }

    pub fn has_thresholds(&self) -> bool {
        self.thresholds.is_set() || self.file_thresholds.is_set()
    }

    /// Whether this run, or a merge of it, is held to a threshold. It must then leave no spec out.
    pub fn is_judged(&self) -> bool {
        self.enabled && self.has_thresholds()
    }

    /// Takes each threshold that these settings lack from another source, which may also turn coverage on.
    pub fn fall_back_on(&mut self, other: Goals, turns_on: bool) {
        self.thresholds = self.thresholds.combine(other.all_files, |own, _| own);
        self.file_thresholds = self.file_thresholds.combine(other.each_file, |own, _| own);
        self.enabled |= turns_on && !self.is_turned_off;
    }

    /// Also writes the JSON that `merge-coverage` reads.
    pub fn write_for_merging(&mut self) {
        if !self.reporters.contains(&CoverageReporter::Json) {
            self.reporters.push(CoverageReporter::Json);
        }
    }
}

impl Thresholds {
    pub fn in_order(self) -> [Option<Percent>; 4] {
        [self.statements, self.branches, self.functions, self.lines]
    }

    /// The threshold for the measure of this name, if there is such a measure.
    pub fn named(&mut self, measure: &str) -> Option<&mut Option<Percent>> {
        match measure {
            "statements" => Some(&mut self.statements),
            "branches" => Some(&mut self.branches),
            "functions" => Some(&mut self.functions),
            "lines" => Some(&mut self.lines),
            _ => None,
        }
    }

    pub fn is_set(self) -> bool {
        self.in_order().iter().any(Option::is_some)
    }

    /// For each measure, the higher of the two.
    pub fn stricter(self, other: Self) -> Self {
        self.combine(other, f64::max)
    }

    /// `choose` decides each measure that both have set.
    fn combine(self, other: Self, choose: fn(f64, f64) -> f64) -> Self {
        let one = |own: Option<Percent>, other: Option<Percent>| match (own, other) {
            (Some(own), Some(other)) => Some(Percent(choose(own.0, other.0))),
            _ => own.or(other),
        };
        Self {
            statements: one(self.statements, other.statements),
            branches: one(self.branches, other.branches),
            functions: one(self.functions, other.functions),
            lines: one(self.lines, other.lines),
        }
    }
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(extend("minimum" = 0, "maximum" = 100))]
pub struct Percent(pub f64);

impl TryFrom<f64> for Percent {
    type Error = &'static str;
    fn try_from(percent: f64) -> Result<Self, Self::Error> {
        (0.0..=100.0).contains(&percent).then_some(Self(percent)).ok_or("expected a percentage from 0 to 100")
    }
}
