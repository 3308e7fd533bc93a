//! Writing snapshot files, in Jest Roblox's format, once their tests' verdicts are final.
//!
//! A stored snapshot is dropped only by `-u`, and only when every test that could own it has passed
//! without asking for it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs, io};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::{Settings, write_whole};
use crate::event::{Failure, FileResult, Snapshots, TestResult, Verdict};
use crate::place::quote;
use crate::plan::Spec;

const HEADER: &str = "-- Jest Roblox Snapshot v1, http://roblox.github.io/jest-roblox-internal/snapshot-testing";

type Entries = BTreeMap<Vec<u8>, Vec<u8>>;

#[derive(Default)]
pub struct Tally {
    written: usize,
    updated: usize,
    removed: usize,
    obsolete: usize,
}

impl fmt::Display for Tally {
    /// Empty if there is nothing to tell.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            (self.written, "written"),
            (self.updated, "updated"),
            (self.removed, "removed"),
            (self.obsolete, "obsolete (-u removes them)"),
        ];
        let parts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}"));
        write!(formatter, "{}", parts.collect::<Vec<_>>().join(", "))
    }
}

/// A snapshot that cannot be saved fails its file, since the next run would not compare with it.
pub fn save(settings: &Settings, spec: &Spec, file: &mut FileResult, tally: &mut Tally) {
    let Some((snapshots, path)) = file.snapshots.take().and_then(|it| Some((it, spec.snapshot_file()?))) else {
        return;
    };
    let entries = merge(&snapshots, &file.tests, settings.updates_snapshots, tally);
    if entries != snapshots.stored
        && let Err(error) = write(&path, &entries)
    {
        let failure = Failure { message: format!("{}: {error}", settings.show(&path)), ..Failure::default() };
        file.tests.push(TestResult::failed(format!("{} › saving snapshots", spec.name), failure));
    }
}

fn merge(snapshots: &Snapshots, results: &[TestResult], prunes: bool, tally: &mut Tally) -> Entries {
    let mut verdicts: FxHashMap<&str, Vec<&Verdict>> = FxHashMap::default();
    // A cached test did not run, and so has asked for none of its snapshots.
    let ran = results.iter().filter(|test| !test.route.trip.as_ref().is_some_and(|trip| trip.is_cached));
    ran.for_each(|test| verdicts.entry(&test.full_name).or_default().push(&test.verdict));
    let all = |name: &str, is_wanted: fn(&Verdict) -> bool| {
        verdicts.get(name).is_some_and(|verdicts| verdicts.iter().all(|verdict| is_wanted(verdict)))
    };
    // Code that stopped short, or needed the engine, may not have declared all its tests.
    let declared: FxHashSet<&str> = snapshots.tests.iter().map(|test| &*test.full_name).collect();
    let is_whole =
        results.iter().all(|test| declared.contains(&*test.full_name) && !matches!(test.verdict, Verdict::NotRun(_)));

    let mut entries = snapshots.stored.clone();
    for taken in &snapshots.taken {
        let has_run = all(&taken.full_name, |verdict| matches!(verdict, Verdict::Passed | Verdict::Failed));
        if has_run || is_whole && !declared.contains(&*taken.full_name) {
            match entries.insert(taken.key.clone(), taken.text.clone()) {
                None => tally.written += 1,
                Some(earlier) => tally.updated += usize::from(earlier != taken.text),
            }
        }
    }

    let unfinished = snapshots.tests.iter().filter(|test| !all(&test.full_name, |verdict| *verdict == Verdict::Passed));
    let unfinished: FxHashSet<&[u8]> = unfinished.map(|test| &*test.title).collect();
    let taken: FxHashSet<&[u8]> = snapshots.taken.iter().map(|taken| &*taken.key).collect();
    let is_obsolete =
        |key: &[u8]| is_whole && !taken.contains(key) && !owners(key).any(|title| unfinished.contains(title));
    let obsolete = entries.keys().filter(|key| is_obsolete(key)).count();
    *if prunes { &mut tally.removed } else { &mut tally.obsolete } += obsolete;
    entries.retain(|key, _| !(prunes && is_obsolete(key)));
    entries
}

/// The titles that a key could have come from: it is one, then perhaps `: hint`, then a count.
fn owners(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    let name = &key[..key.iter().rposition(|&byte| byte == b' ').unwrap_or(key.len())];
    let hints = name.windows(2).enumerate().filter(|(_, pair)| pair == b": ");
    hints.map(|(end, _)| &name[..end]).chain([name])
}

fn write(path: &Path, entries: &Entries) -> io::Result<()> {
    if entries.is_empty() {
        return fs::remove_file(path);
    }
    let mut sorted: Vec<_> = entries.iter().collect();
    sorted.sort_by_cached_key(|(key, _)| natural_order(key));
    let mut text = format!("{HEADER}\nlocal exports = {{}}\n");
    for (key, value) in sorted {
        text += &format!("exports[ {} ] = {}\n\n", literal(key, ""), literal(value, "\n"));
    }
    text += "return exports\n";
    write_whole(path, &text)
}

/// Each number is put after its length, so that 2 comes before 10.
fn natural_order(key: &[u8]) -> Vec<u8> {
    let runs = key.chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit());
    runs.flat_map(|run| {
        [if run[0].is_ascii_digit() { format!("{:03}", run.len()).into_bytes() } else { Vec::new() }, run.to_vec()]
    })
    .flatten()
    .collect()
}

/// A long string, as Jest writes it, if one can hold these bytes. Luau drops a line break at its start.
fn literal(bytes: &[u8], start: &str) -> String {
    let is_safe = |text: &&str| !(text.contains(['\r', '\0']) || start.is_empty() && text.starts_with('\n'));
    let Some(text) = str::from_utf8(bytes).ok().filter(is_safe) else { return quote(bytes) };
    let mut level = "=".to_owned();
    while format!("{text}]").contains(&format!("]{level}]")) {
        level.push('=');
    }
    format!("[{level}[{start}{text}]{level}]")
}
