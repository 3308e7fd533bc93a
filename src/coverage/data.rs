//! What can be reached in a file, and how often it was.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::event::{CoverageSummary, CoveredFile, Ratio, Totals};
use crate::place::with_line_feeds;
use crate::syntax::Span;

/// By each file's path from the project's root.
pub type Coverage = BTreeMap<String, FileCoverage>;

#[derive(Clone, Copy, PartialEq)]
pub struct Site {
    pub span: Span,
    /// Its position among the file's hits.
    pub counter: usize,
}

#[derive(PartialEq)]
pub struct Function {
    pub name: Option<String>,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum BranchKind {
    #[serde(rename = "if")]
    IfStatement,
    #[serde(rename = "cond-expr")]
    IfExpression,
    /// A run of `and` and `or`, in which each operand is an arm.
    #[serde(rename = "binary-expr")]
    Logical,
}

#[derive(PartialEq)]
pub struct Branch {
    pub kind: BranchKind,
    pub span: Span,
    pub arms: Vec<Site>,
}

#[derive(Default, PartialEq)]
pub struct Outline {
    pub statements: Vec<Site>,
    pub functions: Vec<Function>,
    pub branches: Vec<Branch>,
}

#[derive(Default)]
pub struct FileCoverage {
    pub outline: Outline,
    pub hits: Vec<u64>,
    /// Of the text, so that counts from different versions of a file are never added.
    pub hash: String,
    /// Absent when merging, unless the same version is on disk.
    pub text: Option<String>,
    /// Why it could not be instrumented.
    pub unmeasured: Option<String>,
}

pub fn hash(text: &str) -> String {
    // Shards may run on systems whose checkouts end lines differently.
    blake3::hash(with_line_feeds(text.to_owned()).as_bytes()).to_hex()[..32].to_owned()
}

impl FileCoverage {
    pub fn add(&mut self, hits: &[u64]) {
        self.hits.iter_mut().zip(hits).for_each(|(total, more)| *total = total.saturating_add(*more));
    }

    pub fn hits_at(&self, site: &Site) -> u64 {
        self.hits[site.counter]
    }

    pub fn arms_of(&self, branch: &Branch) -> Ratio {
        Ratio::of(branch.arms.iter().map(|arm| self.hits_at(arm)))
    }

    /// Each line on which a statement starts, with the most that one of them ran. A function or a
    /// branch speaks for a line that has no statement, since lcov's tools refuse one on no line.
    pub fn lines(&self) -> BTreeMap<u32, u64> {
        let Outline { statements, functions, branches } = &self.outline;
        let on_own_line = |site: &Site| (site.span.start.line, self.hits_at(site));
        let arms = branches.iter().flat_map(|it| it.arms.iter().map(|arm| (it.span.start.line, self.hits_at(arm))));
        let mut lines = most_by_line(functions.iter().map(|function| on_own_line(&function.site)).chain(arms));
        lines.extend(most_by_line(statements.iter().map(on_own_line)));
        lines
    }

    /// The first and last line of each range that never ran. A range runs on over the lines that hold no code.
    fn uncovered_lines(&self) -> Vec<(u32, u32)> {
        let lines = Vec::from_iter(self.lines());
        lines.split(|(_, hits)| *hits > 0).filter_map(|range| Some((range.first()?.0, range.last()?.0))).collect()
    }

    pub fn totals(&self) -> Totals {
        let Outline { statements, functions, branches } = &self.outline;
        Totals {
            statements: Ratio::of(statements.iter().map(|site| self.hits_at(site))),
            branches: branches.iter().map(|branch| self.arms_of(branch)).fold(Ratio::default(), Ratio::plus),
            functions: Ratio::of(functions.iter().map(|function| self.hits_at(&function.site))),
            lines: Ratio::of(self.lines().into_values()),
        }
    }

    /// Each function under a name that no other in the file has.
    pub fn named_functions(&self) -> impl Iterator<Item = (String, &Site)> {
        let mut uses = BTreeMap::new();
        self.outline.functions.iter().map(move |Function { name, site }| {
            let name = name.clone().unwrap_or_else(|| format!("(anonymous:{})", site.span.start.line));
            let count = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            (if count == 1 { name } else { format!("{name}#{count}") }, site)
        })
    }
}

fn most_by_line(counts: impl Iterator<Item = (u32, u64)>) -> BTreeMap<u32, u64> {
    let mut lines = BTreeMap::new();
    for (line, hits) in counts {
        let most = lines.entry(line).or_insert(0);
        *most = hits.max(*most);
    }
    lines
}

pub fn totals_of<'a>(files: impl IntoIterator<Item = &'a FileCoverage>) -> Totals {
    files.into_iter().map(FileCoverage::totals).fold(Totals::default(), Totals::plus)
}

pub fn summarise(coverage: &Coverage) -> CoverageSummary {
    let summary = |(path, file): (&String, &FileCoverage)| CoveredFile {
        file: path.clone(),
        totals: file.totals(),
        uncovered_lines: file.uncovered_lines(),
        unmeasured: file.unmeasured.clone(),
    };
    CoverageSummary { totals: totals_of(coverage.values()), files: coverage.iter().map(summary).collect() }
}
