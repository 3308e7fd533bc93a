//! A coverage threshold is applied however it was asked for, or the run does not pass.

use crate::support::Project;

const MISSED: &str = "below the threshold of 100%";

fn half_covered() -> Project {
    let project = Project::with_test("require(script.Parent.Used)");
    project.file("src/Used.luau", "return 1").file("src/Unused.luau", "return 1")
}

fn with_config(options: &str) -> Project {
    half_covered().file("src/jest.config.luau", format!("return {{ {options} }}"))
}

#[test]
fn a_jest_config_module_sets_thresholds() {
    let project = with_config("coverageThreshold = { global = { lines = 100 } }");
    project.test(&["--coverage"]).exits(1).has(MISSED);
    project.test(&["--coverage-threshold", "lines=50"]).passes(1);
    project.test(&[]).passes(1).has("coverage is off, so its thresholds are not applied");

    let project = with_config("collectCoverage = true, coverageThreshold = { lines = 100 }");
    project.test(&[]).exits(1).has(MISSED).lacks("no effect");
    project.test(&["--no-coverage"]).passes(1);
    project.run_in("", &["list"]).exits(0);
}

#[test]
fn a_jest_threshold_that_cannot_be_applied_stops_a_run_with_coverage() {
    for options in [
        "coverageThreshold = 80",
        "coverageThreshold = { global = { lines = -5 } }",
        "coverageThreshold = { global = { line = 5 } }",
        "coverageThreshold = { ['./Used'] = { lines = 5 } }",
        "coverageThreshold = { lines = 5 }, collectCoverageFrom = { 'Unused' }",
    ] {
        let project = with_config(options);
        project.test(&["--coverage"]).exits(64).has("cannot be honoured");
        project.test(&[]).passes(1);
    }
}

#[test]
fn the_only_shard_is_a_whole_run() {
    let project = half_covered();
    project.test(&["--coverage-threshold", "100", "--shard", "1/1"]).exits(1).has(MISSED);
    assert!(project.path("coverage/coverage-final.json").exists());
}

#[test]
fn the_merge_applies_the_thresholds_that_its_parts_left_to_it() {
    let from_config = with_config("coverageThreshold = { global = { lines = 100 } }");
    for (project, flags) in [
        (half_covered(), &["--coverage-threshold", "100", "--shard", "1/2"][..]),
        (from_config, &["--coverage-partial"]),
    ] {
        project.test(flags).passes(1).has("`perilune merge-coverage` applies the thresholds");
        project.run_in("", &["merge-coverage", "coverage"]).exits(1).has(MISSED);
        project.run_in("", &["merge-coverage", "coverage", "--coverage-threshold", "50"]).exits(0);
    }
}

#[test]
fn a_run_that_no_change_reaches_is_still_held_to_its_threshold() {
    let project = half_covered().committed();
    project.test(&["--coverage-threshold", "100", "--affected-since", "HEAD"]).exits(1).has(MISSED);
}

#[test]
fn nothing_measured_meets_no_threshold() {
    let project = half_covered().file("src/Types.luau", "export type Coins = number");
    let test = |flags: &[&str]| project.test(&[&["--coverage-threshold", "100"], flags].concat());
    test(&["--coverage-include", "**/*.tsx"]).exits(1).has("cannot be met");
    test(&["--coverage-include", "**/*.tsx", "--coverage-partial"]).exits(1).has("cannot be met");
    test(&["--coverage-include", "src/Types.luau"]).exits(1).has("cannot be met");
    test(&["--coverage-include", "src/Used.luau", "--coverage-include", "scr/**"]).exits(1).has("names scr, which");
    test(&["--coverage-include", "src/Used.luau", "--coverage-include", "src/**/*.tsx"]).passes(1);
}

#[test]
fn a_workspaces_own_thresholds_hold_for_each_package() {
    let project = Project::empty()
        .settings("[workspace]\npackages = ['a']\n[coverage]\nenabled = true\nthresholds = { lines = 100 }")
        .file("a/a.spec.luau", "return { test = function() end }")
        .file("a/Unused.luau", "return 1");
    project.test(&["--workspace"]).exits(1).has(MISSED);
    project.test(&["--workspace", "--no-coverage"]).passes(1).has("thresholds are not applied");
    project.file("a/perilune.toml", "[coverage.thresholds]\nlines = 0").test(&["--workspace"]).passes(1);
}
