//! `--typecheck`, with scripts that print what the checkers do.

use crate::support::Project;

const NAMES: &str = "local process, stdio = require('@lune/process'), require('@lune/stdio')";
const LISTS_THE_FILE: &str = "print(process.cwd .. 'src/a.spec-d.ts')";

fn typescript(script: &str) -> Project {
    Project::with_test("").file("src/a.spec-d.ts", "").tool("tsc", &format!("{NAMES} {script}"))
}

#[test]
fn type_tests_run_with_the_rest_or_alone() {
    let project = typescript(LISTS_THE_FILE);
    let project = project.file("built/a.spec-d.luau", "-- Compiled with roblox-ts v3.0.0");
    project.test(&[]).passes(1);
    project.test(&["--typecheck"]).passes(2);
    project.test(&["--typecheckOnly", "-v"]).passes(1).has("[types] src/a.spec-d.ts");
}

#[test]
fn a_file_passes_only_if_it_was_checked_and_is_clean() {
    let only = |script| typescript(script).test(&["--typecheckOnly"]);
    only(r"print('src/a.spec-d.ts(3,7): error TS2322: no\r\n  because') process.exit(2)")
        .fails_with("because")
        .has("src/a.spec-d.ts:3");
    only("").fails_with("the tsconfig does not include it");
    only("print('error TS5058: no tsconfig') process.exit(1)").fails_with("TS5058");
}

#[test]
fn what_luau_type_tests_lack_is_named() {
    let project = Project::game().file("src/a.spec-d.luau", "").env("PATH", "");
    project.test(&["--typecheckOnly"]).exits(64).has("begin it with --!strict");
    let project = project.file("src/a.spec-d.luau", "-- Types.\n--!strict");
    project.test(&["--typecheckOnly"]).exits(4).has("need `luau-lsp`");
    project.tool("luau-lsp", "").test(&["--typecheckOnly"]).exits(4).has("`globalTypes.d.luau`");
}

fn luau(script: &str) -> Project {
    let project = Project::with_test("").file("src/a.spec-d.luau", "--!strict").file(".tools/globalTypes.d.luau", "");
    project.tool("luau-lsp", &format!("{NAMES} {script}"))
}

#[test]
fn luau_lsps_errors_fail_a_file_and_its_lints_do_not() {
    let printed = r"stdio.ewrite('[INFO] Loading\nsrc/a.spec-d.luau [game/a](2,1): TypeError: wrong\ncaused by:\n  this\n') process.exit(1)";
    luau(printed).test(&["--typecheckOnly"]).fails_with("caused by:").has("src/a.spec-d.luau:2").lacks("INFO");
    let lint = "stdio.ewrite('src/a.spec-d.luau(1,1): LocalUnused: x')";
    luau(lint).test(&["--typecheckOnly"]).passes(1);
    luau(&format!("{lint} process.exit(1)")).test(&["--typecheckOnly"]).fails_with("LocalUnused");
}

#[test]
fn luau_lsp_is_given_the_definitions_and_a_sourcemap_with_the_library() {
    let project = luau("require('@lune/fs').writeFile('arguments', table.concat(process.args, ' '))");
    project.test(&["--typecheck"]).passes(2);
    assert!(project.read("arguments").contains("=.perilune/sourcemap.json --definitions=.tools/globalTypes.d.luau"));
    let sourcemap = project.read(".perilune/sourcemap.json");
    for file in ["src/a.spec.luau", ".perilune/perilune.luau"] {
        assert!(sourcemap.contains(&format!(r#""filePaths":["{file}"]"#)) && project.path(file).exists());
    }
}

#[test]
fn type_tests_do_not_hide_a_pattern_that_selects_nothing() {
    let project = typescript(LISTS_THE_FILE);
    for flag in ["-t", "--testPathPattern"] {
        project.test(&["--typecheck", flag, "typo"]).exits(4).has("no test matches the filter");
        project.test(&["--typecheck", flag, "."]).passes(2);
    }
    project.test(&["--typecheck", "--testPathPattern", "spec-d"]).passes(1);
}

#[test]
fn the_time_limit_stops_a_checker() {
    let run = typescript("require('@lune/task').wait(600)").test(&["--typecheckOnly", "--run-timeout", "0.2"]);
    run.exits(2).has("the type tests did not finish").has("its time limit of 0.2 seconds");
}
