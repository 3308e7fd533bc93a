//! What `perilune list` prints.

use serde_json::{Value, json};

use super::failure;
use super::style::{plain_line, plain_text};
use crate::event::{FileResult, Verdict};

#[derive(Default)]
pub struct Listing {
    only_todo: bool,
    tests: Vec<Value>,
    pub lines: String,
    /// Why some spec's tests could not be listed.
    pub problems: String,
}

impl Listing {
    pub fn new(only_todo: bool) -> Self {
        Self { only_todo, ..Self::default() }
    }

    pub fn add(&mut self, file: &FileResult) {
        for test in &file.tests {
            let (name, is_todo) = (plain_line(&test.full_name), file.is_todo(test));
            match &test.verdict {
                Verdict::Failed => {
                    let details: Vec<_> = test.failures.iter().map(failure::text).collect();
                    self.problems += &format!("FAIL {name}\n  {}\n", details.join("\n").replace('\n', "\n  "));
                    continue;
                }
                Verdict::NotRun(gap) => self.problems += &format!("NOT RUN {name}\n  {}\n", failure::gap(gap)),
                Verdict::Passed | Verdict::Skipped => {}
            }
            if is_todo || !self.only_todo {
                self.lines += &format!("{name}\n");
                self.tests.push(json!({ "name": name, "file": plain_text(&file.path), "todo": is_todo }));
            }
        }
    }

    pub fn json(&self) -> String {
        format!("{:#}\n", json!(self.tests))
    }
}
