//! The manual's pages, each taken apart into its code and its prose.

use std::fs;
use std::path::Path;

use regex::Regex;

pub struct Page {
    /// From the repository's root.
    pub path: String,
    pub blocks: Vec<Block>,
    /// Every line that is not in a block.
    pub prose: String,
}

pub struct Block {
    /// Its page and line.
    pub place: String,
    /// An indented block is taken for `sh`.
    pub language: String,
    pub code: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The files at any depth of a folder whose names end so, from the repository's root.
pub fn files_in(folder: &str, ending: &str) -> Vec<String> {
    let entries = ignore::WalkBuilder::new(root().join(folder)).sort_by_file_name(Ord::cmp).build().flatten();
    let paths = entries.map(|entry| entry.path().strip_prefix(root()).unwrap().to_string_lossy().replace('\\', "/"));
    paths.filter(|path| path.ends_with(ending)).collect()
}

/// The first group of each match.
pub fn captures<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

pub fn all() -> Vec<Page> {
    ["README.md".into(), "CHANGELOG.md".into()].into_iter().chain(files_in("docs", ".md")).map(Page::load).collect()
}

impl Page {
    pub fn load(path: String) -> Self {
        let (text, mut blocks, mut prose) = (read(&path), Vec::new(), String::new());
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let place = format!("{path}:{number}");
            if let Some(language) = line.trim_start().strip_prefix("```") {
                let inside = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
                let code = inside.map(|(line, _)| format!("{line}\n")).collect();
                blocks.push(Block { place, language: language.into(), code });
            } else if line.starts_with("    ") && prose.ends_with("\n\n") {
                blocks.push(Block { place, language: "sh".into(), code: line.trim().into() });
            } else {
                prose.extend([line, "\n"]);
            }
        }
        Self { path, blocks, prose }
    }

    /// The text between each pair of backticks in its prose, on one line.
    pub fn spans(&self) -> Vec<String> {
        let on_one_line = |span: &str| span.split_whitespace().collect::<Vec<_>>().join(" ").replace("\\|", "|");
        captures("`([^`]+)`", &self.prose).into_iter().map(on_one_line).collect()
    }
}
