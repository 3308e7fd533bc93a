//! The `[report]` table: how a run's results are shown, and where they are written.

use std::path::PathBuf;

use clap::ValueEnum;
use serde::Deserialize;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Report {
    pub formatters: Vec<Formatter>,
    pub junit: Option<PathBuf>,
    pub output_file: Option<PathBuf>,
    pub game_output: Option<PathBuf>,
    pub silent: bool,
    pub verbose: bool,
    pub progress: ProgressMode,
    #[serde(skip)]
    pub hides_code: bool,
}

impl Report {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.junit, &self.output_file, &self.game_output].into_iter().flatten()
    }

    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.junit, &mut self.output_file, &mut self.game_output].into_iter().flatten()
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Formatter {
    Default,
    Agent,
    Json,
    GithubActions,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ProgressMode {
    #[default]
    Auto,
    Always,
    Never,
    Failures,
}
