//! A pattern from the command line, which as in Jest is a JavaScript regular expression that ignores case.

use std::str::FromStr;

use regress::Regex;

use crate::event::TITLE_SEPARATOR;

#[derive(Clone)]
pub struct Pattern(Regex);

impl FromStr for Pattern {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        Regex::with_flags(text, "i").map(Self).map_err(|error| format!("not a regular expression: {error}"))
    }
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        self.0.find(text).is_some()
    }

    /// `path` has forward slashes, and the pattern may be written for Windows. Jest matches whole paths, so a
    /// pattern for it may begin with a slash.
    pub fn matches_path(&self, path: &str) -> bool {
        [path, &format!("/{path}")].iter().any(|path| self.matches(path) || self.matches(&path.replace('/', "\\")))
    }

    /// Jest joins a test's titles with spaces, and our reports with `›`. Either will do.
    pub fn matches_test(&self, titles: &[&str]) -> bool {
        [" ", TITLE_SEPARATOR].into_iter().any(|separator| self.matches(&titles.join(separator)))
    }
}
