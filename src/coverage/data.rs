//! What can be reached in a file, and how often it was.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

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

#[derive(Clone, Copy, Default)]
pub struct Ratio {
    pub covered: usize,
    pub total: usize,
}

impl Ratio {
    fn of(hits: impl Iterator<Item = u64>) -> Self {
        hits.map(|hits| Self { covered: usize::from(hits > 0), total: 1 }).fold(Self::default(), Self::plus)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { covered: self.covered + other.covered, total: self.total + other.total }
    }

    /// Rounded down to two places, so that 100 means all.
    pub fn percent(self) -> f64 {
        (self.covered * 10_000).checked_div(self.total).map_or(100.0, |parts| parts as f64 / 100.0)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.total {
            0 => formatter.write_str("none"),
            total => write!(formatter, "{}% ({}/{total})", self.percent(), self.covered),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub statements: Ratio,
    pub branches: Ratio,
    pub functions: Ratio,
    pub lines: Ratio,
}

impl Totals {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a FileCoverage>) -> Self {
        files.into_iter().map(FileCoverage::totals).fold(Self::default(), |sum, file| Self {
            statements: sum.statements.plus(file.statements),
            branches: sum.branches.plus(file.branches),
            functions: sum.functions.plus(file.functions),
            lines: sum.lines.plus(file.lines),
        })
    }

    pub fn named(self) -> [(&'static str, Ratio); 4] {
        let Self { statements, branches, functions, lines } = self;
        [("statements", statements), ("branches", branches), ("functions", functions), ("lines", lines)]
    }
}
