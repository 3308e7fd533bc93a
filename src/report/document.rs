//! A report that is written whole once the run is over: JUnit's XML, Jest's JSON or the game's output.

use std::io::Write;
use std::path::Path;

use chrono::{DateTime, Utc};

use super::files;
use super::game_output::GameOutput;
use super::jest_json::JestJson;
use super::junit::Junit;
use crate::config::{FileFormat, Problem, relative};
use crate::event::{FileResult, Summary};

/// Where a file's results come from.
pub struct Origin<'a> {
    /// What its path starts from.
    pub root: &'a Path,
    pub package: Option<InPackage<'a>>,
}

pub struct InPackage<'a> {
    pub name: &'a str,
    pub project: Option<&'a str>,
    pub workspace_root: &'a Path,
}

pub struct Document(Contents);

enum Contents {
    Junit(Junit),
    JestJson(JestJson),
    GameOutput(GameOutput),
}

impl Document {
    pub fn new(format: FileFormat) -> Self {
        Self(match format {
            FileFormat::Junit => Contents::Junit(Junit::default()),
            FileFormat::JestJson => Contents::JestJson(JestJson::default()),
            FileFormat::GameOutput => Contents::GameOutput(GameOutput::default()),
        })
    }

    pub fn add(&mut self, Origin { root, package }: &Origin, file: &FileResult) {
        match &mut self.0 {
            Contents::Junit(junit) => {
                let top = package.as_ref().map_or(*root, |package| package.workspace_root);
                junit.add(&relative(top, &root.join(&file.path)), file);
            }
            Contents::JestJson(json) => json.add(root, file),
            Contents::GameOutput(output) => output.add(package.as_ref(), file),
        }
    }

    fn text(&self, summary: &Summary, ended: DateTime<Utc>) -> String {
        match &self.0 {
            Contents::Junit(junit) => junit.finish(summary),
            Contents::JestJson(json) => json.finish(summary, ended),
            Contents::GameOutput(output) => output.finish(),
        }
    }

    /// With no `path`, to standard output. An error shows the path from `root`.
    pub fn deliver(
        &self,
        summary: &Summary,
        ended: DateTime<Utc>,
        path: Option<&Path>,
        root: &Path,
    ) -> Result<(), Problem> {
        let Some(path) = path else {
            _ = std::io::stdout().write_all(self.text(summary, ended).as_bytes());
            return Ok(());
        };
        files::write(root, path, &self.text(summary, ended))
    }
}
