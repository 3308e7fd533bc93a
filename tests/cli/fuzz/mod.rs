//! Seeded property tests and fuzzing. `PERILUNE_FUZZ_ROUNDS=100 cargo test fuzz` tries a hundred times the seeds.

mod binding;
mod files;
mod members;
mod models;
mod mutator;
mod parsers;
mod programs;
mod selecting;

pub use files::damage;
pub use mutator::Mutator;

use crate::support::{Project, Run};

pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("PERILUNE_FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// The run came to an end of its own, with one of these codes.
#[track_caller]
pub fn survives(seed: u64, run: Run, codes: &[i32]) -> Run {
    let has_ended = run.code.is_some_and(|code| codes.contains(&code));
    assert!(has_ended && !run.text.contains("perilune crashed"), "seed {seed} gave {:?}:\n{}", run.code, run.text);
    run
}

/// A Jest project with the Luau of `tests/fuzz` in `src`, and no spec yet.
fn with_modules() -> Project {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz");
    folder.read_dir().unwrap().flatten().fold(Project::with_jest(), |project, file| {
        project.file(format!("src/{}", file.file_name().display()), std::fs::read(file.path()).unwrap())
    })
}

#[test]
fn laws_hold_for_arbitrary_values() {
    let project = with_modules().file("src/laws.spec.luau", "return require('./Laws')");
    for seed in seeds(1) {
        project.test(&["--seed", &seed.to_string()]).passes(11);
    }
}

#[test]
fn a_snapshot_of_any_value_reads_back_as_written() {
    let spec = "local Arbitrary = require('./Arbitrary')
        for index = 1, 40 do
            it(`{index} {Arbitrary.text()}`, function()
                expect(Arbitrary.data(3)).toMatchSnapshot()
                expect(Arbitrary.text()).toMatchSnapshot()
            end)
        end";
    for seed in seeds(1) {
        let (project, seed) = (with_modules().jest_spec("src/a.spec.luau", spec), seed.to_string());
        project.test(&["--seed", &seed]).passes(40).has("80 written");
        project.env("CI", "1").test(&["--seed", &seed]).passes(40).lacks("snapshots:");
    }
}
