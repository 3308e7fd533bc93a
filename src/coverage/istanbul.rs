//! Istanbul's `coverage-final.json`, which is also how shards hand on their counts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::data::{Branch, BranchKind, Coverage, FileCoverage, Function, Site};
use crate::config::Goals;
use crate::syntax::Span;

pub const FILE_NAME: &str = "coverage-final.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    path: String,
    statement_map: BTreeMap<usize, Span>,
    fn_map: BTreeMap<usize, FunctionEntry>,
    branch_map: BTreeMap<usize, BranchEntry>,
    s: BTreeMap<usize, u64>,
    f: BTreeMap<usize, u64>,
    b: BTreeMap<usize, Vec<u64>>,
    hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    unmeasured: Option<String>,
    /// The run's own, which the merge applies. Istanbul's format has room for them only in a file's entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    thresholds: Option<Goals>,
}

#[derive(Serialize, Deserialize)]
struct FunctionEntry {
    name: String,
    decl: Span,
    loc: Span,
    line: u32,
}

#[derive(Serialize, Deserialize)]
struct BranchEntry {
    #[serde(rename = "type")]
    kind: BranchKind,
    loc: Span,
    locations: Vec<Span>,
    line: u32,
}

fn numbered<T>(items: impl Iterator<Item = T>) -> BTreeMap<usize, T> {
    items.enumerate().collect()
}

pub fn write(coverage: &Coverage, goals: Goals) -> String {
    let mut files: BTreeMap<_, _> = coverage.iter().map(|(path, file)| (path, File::new(path, file))).collect();
    if let Some(first) = files.values_mut().next() {
        first.thresholds = (goals.all_files.is_set() || goals.each_file.is_set()).then_some(goals);
    }
    serde_json::to_string(&files).expect("every key is a string or a number")
}

pub fn read(json: &str) -> Result<(Coverage, Goals), String> {
    let files: BTreeMap<String, File> = serde_json::from_str(json).map_err(|error| error.to_string())?;
    let goals = files.values().find_map(|file| file.thresholds).unwrap_or_default();
    let convert = |(path, file): (String, File)| match file.into_coverage() {
        Some(file) => Ok((path, file)),
        None => Err(format!("the counts of {path} do not match its maps")),
    };
    Ok((files.into_iter().map(convert).collect::<Result<_, _>>()?, goals))
}

impl File {
    fn new(path: &str, file: &FileCoverage) -> Self {
        let (statements, branches) = (&file.outline.statements, &file.outline.branches);
        let function =
            |(name, &Site { span, .. })| FunctionEntry { name, decl: span, loc: span, line: span.start.line };
        let branch = |Branch { kind, span, arms }: &Branch| {
            let locations = arms.iter().map(|arm| arm.span).collect();
            BranchEntry { kind: *kind, loc: *span, locations, line: span.start.line }
        };
        Self {
            path: path.to_owned(),
            statement_map: numbered(statements.iter().map(|site| site.span)),
            fn_map: numbered(file.named_functions().map(function)),
            branch_map: numbered(branches.iter().map(branch)),
            s: numbered(statements.iter().map(|site| file.hits_at(site))),
            f: numbered(file.outline.functions.iter().map(|function| file.hits_at(&function.site))),
            b: numbered(branches.iter().map(|branch| branch.arms.iter().map(|arm| file.hits_at(arm)).collect())),
            hash: file.hash.clone(),
            unmeasured: file.unmeasured.clone(),
            thresholds: None,
        }
    }

    fn into_coverage(self) -> Option<FileCoverage> {
        let mut file = FileCoverage { hash: self.hash, unmeasured: self.unmeasured, ..FileCoverage::default() };
        let mut site = |span, hits: Option<&u64>| {
            file.hits.push(*hits?);
            Some(Site { span, counter: file.hits.len() - 1 })
        };
        for (key, span) in self.statement_map {
            file.outline.statements.push(site(span, self.s.get(&key))?);
        }
        for (key, FunctionEntry { name, loc, .. }) in self.fn_map {
            file.outline.functions.push(Function { name: Some(name), site: site(loc, self.f.get(&key))? });
        }
        for (key, BranchEntry { kind, loc, locations, .. }) in self.branch_map {
            let hits = self.b.get(&key)?;
            let arms = locations.into_iter().enumerate().map(|(arm, span)| site(span, hits.get(arm)));
            file.outline.branches.push(Branch { kind, span: loc, arms: arms.collect::<Option<_>>()? });
        }
        Some(file)
    }
}
