//! The `[report]` table: how a run's results are shown, and where they are written.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::normalize;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Report {
    /// How results are printed. An empty list gives the report for people.
    pub formatters: Vec<Formatter>,
    /// A file to write JUnit's XML to. By default none is written.
    pub junit: Option<PathBuf>,
    /// A file to write Jest's result JSON to. By default none is written.
    pub output_file: Option<PathBuf>,
    /// A file to write all that the tests printed to, as JSON. By default none is written.
    pub game_output: Option<PathBuf>,
    /// Print no report. Files are still written.
    pub silent: bool,
    /// List every test, and not only those that did not pass.
    pub verbose: bool,
    /// How progress is shown while the tests run.
    pub progress: ProgressMode,
    /// `false` turns colour off. By default it is on at a terminal.
    pub color: Option<bool>,
    /// `false` leaves the code out of failures.
    #[schemars(extend("default" = true))]
    pub show_code: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileFormat {
    Junit,
    JestJson,
    GameOutput,
}

impl Report {
    pub fn files(&self) -> impl Iterator<Item = (FileFormat, &PathBuf)> {
        let files = [
            (FileFormat::Junit, &self.junit),
            (FileFormat::JestJson, &self.output_file),
            (FileFormat::GameOutput, &self.game_output),
        ];
        files.into_iter().filter_map(|(format, file)| Some((format, file.as_ref()?)))
    }

    fn files_mut(&mut self) -> [&mut Option<PathBuf>; 3] {
        [&mut self.junit, &mut self.output_file, &mut self.game_output]
    }

    pub(super) fn anchor(&mut self, root: &Path) {
        self.files_mut().into_iter().flatten().for_each(|file| *file = normalize(root, &*file));
    }

    /// Makes a package's files start from the workspace's root, and adds those that only the workspace names.
    pub(super) fn join(&mut self, package: &Path, root: &Path, mut workspace: Self) {
        for (own, shared) in self.files_mut().into_iter().zip(workspace.files_mut()) {
            let file = own.take().or(shared.take());
            *own = file.map(|file| normalize(root, file.strip_prefix(package).unwrap_or(&file)));
        }
        if self.formatters.is_empty() {
            self.formatters = workspace.formatters;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, ValueEnum, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Formatter {
    Default,
    Agent,
    Json,
    Ndjson,
    GithubActions,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, ValueEnum, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProgressMode {
    #[default]
    Auto,
    Always,
    Never,
    Failures,
}
