//! Which test a result is for: its titles, its line and its id.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Between the parts of a full name. A title may hold it too, so a name cannot be split on it.
pub const TITLE_SEPARATOR: &str = " › ";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Declaration {
    /// The titles of the blocks around the test, from the outermost in. The tests of one block share the list.
    pub blocks: Arc<[String]>,
    pub title: String,
    /// The line of its spec that declares it. This and `ordinal` are found only in a run that describes its tests.
    pub line: Option<u32>,
    /// Its place among its spec's tests of the same name, from 1, in the order that they were declared.
    pub ordinal: Option<u32>,
}

/// The line of a test that is a whole file.
pub const WHOLE_FILE: u32 = 1;

impl Declaration {
    /// For a test that is a whole file, or for a failure of that file. Its one title is the file's `name`.
    pub fn of_file(name: &str) -> Self {
        Self { line: Some(WHOLE_FILE), ..Self::titled(name) }
    }

    pub fn titled(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn titles(&self) -> Vec<&str> {
        self.blocks.iter().chain([&self.title]).map(String::as_str).collect()
    }
}

/// A test, as a program that reads the events knows it.
#[derive(Serialize)]
pub struct TestIdentity {
    /// The same in every run, whatever the filters, for as long as the test's file and titles are.
    pub id: String,
    pub file: String,
    pub name: String,
    pub titles: Vec<String>,
    pub line: Option<u32>,
}

impl TestIdentity {
    pub fn new(file: &str, full_name: &str, declaration: &Declaration) -> Self {
        let titles = Vec::from_iter(declaration.titles().into_iter().map(str::to_owned));
        // What no test declared, such as a hook's failure, has 0. So it cannot take the id of a test that a filter left out.
        let ordinal = declaration.ordinal.unwrap_or(0);
        let id = format!("{file}::{}#{ordinal}", titles.join(TITLE_SEPARATOR));
        Self { id, file: file.into(), name: full_name.into(), titles, line: declaration.line }
    }
}
