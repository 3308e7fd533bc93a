//! What the `jest.config` modules ask of coverage.
//!
//! These are run only once the place is loaded, so their options come later than the settings do.

use crate::config::{CoverageSettings, Goals, Percent, Problem, Thresholds};
use crate::engine::Scope;
use crate::vm::Kind;

const THRESHOLD: &str = "coverageThreshold";

#[derive(Default)]
pub struct JestCoverage {
    /// The strictest of every config's.
    thresholds: Thresholds,
    /// Whether a config that has a threshold also has `collectCoverage`.
    turns_on: bool,
    /// Why some threshold cannot be applied. This matters only to a run with coverage.
    fault: Option<String>,
    /// Whether a threshold is meant for the files of a `collectCoverageFrom`, which is not read.
    chooses_files: bool,
}

impl JestCoverage {
    /// From the options in the table at `config`.
    pub(super) fn read(scope: &Scope, config: i32) -> Self {
        let has = |name| scope.kind(scope.push_field(config, name)) != Kind::Nil;
        if !has(THRESHOLD) {
            return Self::default();
        }
        let mut coverage = Self {
            turns_on: scope.is_truthy(scope.push_field(config, "collectCoverage")),
            chooses_files: has("collectCoverageFrom"),
            ..Self::default()
        };
        coverage.read_thresholds(scope, scope.push_field(config, THRESHOLD), true);
        coverage
    }

    /// The measures stand under `global`, as in Jest, or on their own, as in jest-roblox-cli.
    fn read_thresholds(&mut self, scope: &Scope, table: i32, is_outermost: bool) {
        if scope.kind(table) != Kind::Table {
            self.fault = Some("it must be a table".into());
            return;
        }
        _ = scope.for_each(table, |key, value| {
            let key = scope.read::<String>(key).unwrap_or_default();
            let least = scope.read::<f64>(value).and_then(|number| Percent::try_from(number).ok());
            match self.thresholds.named(&key) {
                Some(threshold) if least.is_some() => *threshold = least,
                Some(_) => self.fault = Some(format!("`{key}` must be a percentage from 0 to 100")),
                None if key == "global" && is_outermost => self.read_thresholds(scope, value, false),
                None => self.fault = Some(format!("only `global` is read, and not \"{key}\"")),
            }
            Ok(())
        });
    }

    /// Takes in what the config that is called `shown` asks for.
    pub(super) fn add(&mut self, shown: &str, other: &Self) {
        self.thresholds = self.thresholds.stricter(other.thresholds);
        self.turns_on |= other.turns_on;
        self.chooses_files |= other.chooses_files;
        if let Some(fault) = &other.fault {
            self.fault = Some(format!("{shown}: `{THRESHOLD}` cannot be honoured: {fault}"));
        }
    }

    /// A flag or a setting for the same measure wins.
    pub fn apply(&self, settings: &mut CoverageSettings) -> Result<(), Problem> {
        settings.fall_back_on(Goals { all_files: self.thresholds, ..Goals::default() }, self.turns_on);
        match &self.fault {
            _ if !settings.enabled => Ok(()),
            Some(fault) => Err(Problem::new(fault, "correct it, or use the thresholds in docs/coverage.md")),
            None if self.chooses_files && !settings.include.is_given() => Err(Problem::new(
                format!("a jest.config has a `{THRESHOLD}`, and its `collectCoverageFrom` cannot be honoured"),
                "list those files as `include` under [coverage] in perilune.toml",
            )),
            None => Ok(()),
        }
    }
}
