//! Everything that the game and its tests printed, as JSON.

use serde_json::{Value, json};

use super::document::InPackage;
use super::style::plain_text;
use crate::event::FileResult;

#[derive(Default)]
pub struct GameOutput(Vec<Value>);

impl GameOutput {
    /// In a workspace, the entries are grouped by package and project.
    pub fn add(&mut self, package: Option<&InPackage>, file: &FileResult) {
        let Some(entries) = self.entries_of(package) else { return };
        let by_test = file.tests.iter().map(|test| (Some(plain_text(&test.full_name)), &test.output));
        for (test, output) in [(None, &file.output)].into_iter().chain(by_test) {
            entries.extend(output.iter().map(|printed| {
                json!({
                    "file": plain_text(&file.path),
                    "test": test,
                    "level": if printed.is_warning { "warning" } else { "output" },
                    "message": plain_text(&printed.text),
                })
            }));
        }
    }

    fn entries_of(&mut self, package: Option<&InPackage>) -> Option<&mut Vec<Value>> {
        let Some(InPackage { name, project, .. }) = package else { return Some(&mut self.0) };
        let group = json!({ "package": plain_text(name), "project": project.map(plain_text), "entries": [] });
        let known = self.0.iter().position(|it| it["package"] == group["package"] && it["project"] == group["project"]);
        let position = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(group);
        }
        self.0[position]["entries"].as_array_mut()
    }

    pub fn finish(&self) -> String {
        format!("{:#}\n", json!(self.0))
    }
}
