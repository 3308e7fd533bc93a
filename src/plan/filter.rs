//! The command line's choice of tests.

use std::path::{Path, PathBuf};

use super::spec::Spec;
use crate::config::normalize;

#[derive(Default)]
pub struct Filter {
    /// Whether only e2e specs are wanted, or only the others.
    only_e2e: Option<bool>,
    /// Each word, and the paths that it could mean.
    words: Vec<(String, [PathBuf; 2])>,
}

/// Which of a spec's tests run.
#[derive(Clone, PartialEq)]
pub enum Selection {
    Nothing,
    /// The tests whose full name contains one of these words.
    Named(Vec<String>),
    Everything,
}

impl Filter {
    /// `words` are `[unit|e2e] [FILTER...]`. A path may start from `current`, or else from `root`.
    pub fn new(words: &[String], current: &Path, root: &Path) -> Self {
        let only_e2e =
            words.first().and_then(|word| ["unit", "e2e"].iter().position(|kind| kind == word)).map(|kind| kind == 1);
        let words = words.iter().skip(only_e2e.is_some().into());
        Self {
            only_e2e,
            words: words.map(|word| (word.clone(), [current, root].map(|base| normalize(base, word)))).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.only_e2e.is_none() && self.words.is_empty()
    }

    fn wants_kind_of(&self, spec: &Spec) -> bool {
        self.only_e2e.is_none_or(|e2e| e2e == spec.kind.is_e2e())
    }

    pub(super) fn unmatched_words(&self, specs: &[Spec]) -> Vec<String> {
        let unmatched = self.words.iter().filter(|(word, paths)| {
            !specs.iter().any(|spec| self.wants_kind_of(spec) && (holds(paths, spec) || is_named(word, spec)))
        });
        unmatched.map(|(word, _)| word.clone()).collect()
    }

    /// A word is a path if some spec lies at or under it, and otherwise part of a name.
    pub(super) fn select(&self, specs: &[Spec]) -> Vec<Selection> {
        let (mut paths, mut names) = (Vec::new(), Vec::new());
        for (word, meanings) in &self.words {
            match meanings.chunks(1).find(|path| specs.iter().any(|spec| holds(path, spec))) {
                Some(path) => paths.push(path),
                None => names.push(word.clone()),
            }
        }
        let select = |spec: &Spec| {
            if !self.wants_kind_of(spec) {
                Selection::Nothing
            } else if self.words.is_empty()
                || paths.iter().any(|path| holds(path, spec))
                || names.iter().any(|word| is_named(word, spec))
            {
                Selection::Everything
            } else if names.is_empty() {
                Selection::Nothing
            } else {
                Selection::Named(names.clone())
            }
        };
        specs.iter().map(select).collect()
    }
}

fn holds(paths: &[PathBuf], spec: &Spec) -> bool {
    spec.file.iter().chain(&spec.authored).any(|file| paths.iter().any(|path| file.starts_with(path)))
}

fn is_named(word: &str, spec: &Spec) -> bool {
    spec.name.contains(word) || spec.shown_path.ends_with(&word.replace('\\', "/"))
}
