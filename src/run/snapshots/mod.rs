//! Saving a spec's snapshots, once its tests' verdicts are final.
//!
//! A stored snapshot is dropped only by `-u`, and only when every test that could own it has passed
//! without asking for it. A run saves only what it changed, into the file as it is by then, so two runs
//! at once keep each other's snapshots.

mod format;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Settings;
use crate::event::{
    Declaration, Failure, FileResult, SnapshotCounts, Snapshots, TITLE_SEPARATOR, TestResult, Verdict, decode,
};
use crate::place::read_script;
use crate::plan::Spec;
use format::Entries;

const LOCK: &str = "snapshots.lock";

/// A snapshot that cannot be saved fails its file, since the next run would not compare with it.
pub fn save(settings: &Settings, spec: &Spec, file: &mut FileResult, tally: &mut SnapshotCounts) {
    let Some((snapshots, path)) = file.snapshots.take().and_then(|it| Some((it, spec.snapshot_file()?))) else {
        return;
    };
    let sharer = spec.snapshot_namesake();
    let mut changed = SnapshotCounts::default();
    let entries = merge(&snapshots, file, settings.run.updates_snapshots, sharer.is_some(), &mut changed);
    let saved = match sharer {
        _ if entries == snapshots.stored => Ok(()),
        Some(other) => Err(io::Error::other(format!(
            "{} and {} would both keep their snapshots here; rename one of them",
            spec.shown_path,
            settings.show(&other)
        ))),
        None => save_changes(settings, &path, &snapshots.stored, &entries),
    };
    match saved {
        Ok(()) => tally.add(&changed),
        Err(error) => {
            let failure = Failure { message: format!("{}: {error}", settings.show(&path)), ..Failure::default() };
            let declaration = Declaration::titled("saving snapshots");
            let full_name = [&*spec.name, &declaration.title].join(TITLE_SEPARATOR);
            file.tests.push(TestResult { declaration, ..TestResult::failed(full_name, failure) });
        }
    }
}

/// Makes the changes from `before` to `after` in the file, which another run may have saved meanwhile.
fn save_changes(settings: &Settings, path: &Path, before: &Entries, after: &Entries) -> io::Result<()> {
    let _lock = settings.lock_state(LOCK)?;
    // A file that `read` cannot follow was not written by a run, so it is still the one that the spec loaded.
    let on_disk = if path.exists() { format::read(&read_script(path)) } else { Some(Entries::new()) };
    let on_disk = on_disk.unwrap_or_else(|| before.clone());
    let mut entries = on_disk.clone();
    for key in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let (old, new, present) = (before.get(key), after.get(key), on_disk.get(key));
        match new {
            _ if new == old || new == present => {}
            Some(text) if present == old || settings.run.updates_snapshots => {
                _ = entries.insert(key.clone(), text.clone())
            }
            Some(_) => return Err(io::Error::other(format!("another run saved a different \"{}\"", decode(key)))),
            None if present == old => _ = entries.remove(key),
            None => {}
        }
    }
    if entries == on_disk { Ok(()) } else { format::write(path, &entries) }
}

/// What the file is to hold. If it `is_shared` with another spec, a snapshot that no test took may be that spec's.
fn merge(
    snapshots: &Snapshots,
    file: &FileResult,
    prunes: bool,
    is_shared: bool,
    tally: &mut SnapshotCounts,
) -> Entries {
    let results = &file.tests;
    let mut verdicts: FxHashMap<&str, Vec<&Verdict>> = FxHashMap::default();
    // A cached test did not run, and so has asked for none of its snapshots.
    let ran =
        results.iter().filter(|test| !test.route.engine_run.as_ref().is_some_and(|engine_run| engine_run.is_cached));
    ran.for_each(|test| verdicts.entry(&test.full_name).or_default().push(&test.verdict));
    let all = |name: &str, is_wanted: fn(&Verdict) -> bool| {
        verdicts.get(name).is_some_and(|verdicts| verdicts.iter().all(|verdict| is_wanted(verdict)))
    };
    // Code that stopped short, or needed the engine, may not have declared all its tests.
    let declared: FxHashSet<&str> = snapshots.tests.iter().map(|test| &*test.full_name).collect();
    let is_whole =
        results.iter().all(|test| declared.contains(&*test.full_name) && !matches!(test.verdict, Verdict::NotRun(_)));

    // A thread that raised an error may have been about to take a snapshot. That test's later snapshots
    // then have the wrong numbers, and saving them would replace the wrong stored snapshots.
    let has_error = !file.warnings.is_empty() || results.iter().any(|test| test.route.has_background_error);
    let asked_for: FxHashSet<&[u8]> = snapshots.taken.iter().map(|taken| &*taken.key).collect();
    let missed = snapshots.stored.keys().filter(|key| has_error && !asked_for.contains(key.as_slice()));
    let misnumbered: FxHashSet<&[u8]> = missed.map(|key| name_of(key)).collect();

    let mut entries = snapshots.stored.clone();
    for taken in &snapshots.taken {
        let has_run = all(&taken.full_name, |verdict| matches!(verdict, Verdict::Passed | Verdict::Failed));
        if misnumbered.contains(name_of(&taken.key)) {
            tally.kept += usize::from(entries.get(&taken.key).is_some_and(|stored| *stored != taken.text));
        } else if has_run || is_whole && !declared.contains(&*taken.full_name) {
            match entries.insert(taken.key.clone(), taken.text.clone()) {
                None => tally.written += 1,
                Some(earlier) => tally.updated += usize::from(earlier != taken.text),
            }
        }
    }

    let unfinished = snapshots.tests.iter().filter(|test| !all(&test.full_name, |verdict| *verdict == Verdict::Passed));
    let unfinished: FxHashSet<&[u8]> = unfinished.map(|test| &*test.title).collect();
    let is_unused = |key: &[u8]| {
        is_whole && !is_shared && !asked_for.contains(key) && !owners(key).any(|title| unfinished.contains(title))
    };
    let unused = entries.keys().filter(|key| is_unused(key)).count();
    if has_error {
        tally.kept += unused;
    } else if prunes {
        tally.removed += unused;
        entries.retain(|key, _| !is_unused(key));
    } else {
        tally.obsolete += unused;
    }
    entries
}

/// A key without the count at its end.
fn name_of(key: &[u8]) -> &[u8] {
    &key[..key.iter().rposition(|&byte| byte == b' ').unwrap_or(key.len())]
}

/// The titles that a key could have come from: it is one, then perhaps `: hint`, then a count.
fn owners(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    let name = name_of(key);
    let hints = name.windows(2).enumerate().filter(|(_, pair)| pair == b": ");
    hints.map(|(end, _)| &name[..end]).chain([name])
}
