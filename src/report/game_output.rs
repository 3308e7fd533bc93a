//! Everything that the game and its tests printed, as JSON.

use serde_json::{Value, json};

use super::style::plain_text;
use crate::event::FileResult;

#[derive(Default)]
pub struct GameOutput(Vec<Value>);

impl GameOutput {
    pub fn add(&mut self, file: &FileResult) {
        let by_test = file.tests.iter().map(|test| (Some(plain_text(&test.full_name)), &test.output));
        for (test, output) in [(None, &file.output)].into_iter().chain(by_test) {
            self.0.extend(output.iter().map(|printed| {
                json!({
                    "file": plain_text(&file.path),
                    "test": test,
                    "level": if printed.is_warning { "warning" } else { "output" },
                    "message": plain_text(&printed.text),
                })
            }));
        }
    }

    pub fn finish(&self) -> String {
        format!("{:#}\n", json!(self.0))
    }
}
