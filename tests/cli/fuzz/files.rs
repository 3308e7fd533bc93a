//! A damaged copy of each text file that perilune reads is read or refused, and never crashes the run.

use super::{Mutator, seeds, survives};
use crate::support::Project;

/// Runs a project with mutants of one of its files. A mutant may ask for anything, so it gets no real engine.
fn in_file(project: Project, path: &str, valid: &str) {
    damage(project.file(path, valid), path, &["test", "--backend", "sim"]);
}

/// As [`in_file`], for a file that the project already has, and any command.
pub fn damage(mut project: Project, path: &str, command: &[&str]) {
    project.run_in("", command).exits(0);
    let valid = project.read(path);
    for seed in seeds(3) {
        project = project.file(path, Mutator::new(seed).text(&valid));
        survives(seed, project.run_in("", command), &[0, 1, 4, 64]).lacks("panicked");
    }
}

fn with_jest_test(body: &str) -> Project {
    Project::with_jest().jest_spec("src/a.spec.luau", &format!("it('a', function() {body} end)"))
}

#[test]
fn jest_configs() {
    let typescript = r#"import { defineConfig } from "@isentinel/jest-roblox";
        const shared = { testTimeout: 5_000, clearMocks: true } as const, name = 'é';
        export default defineConfig({ test: { ...shared, testPathIgnorePatterns: [`/x/`, name] } });"#;
    in_file(with_jest_test(""), "jest.config.ts", typescript);
    let luau =
        r#"return { testMatch = { "**/?(*.)+(spec|test)", "{a,b}/[c-d]*" }, testPathIgnorePatterns = { "x+$" } }"#;
    in_file(with_jest_test(""), "src/jest.config.luau", luau);
}

#[test]
fn snapshot_files() {
    let file = "local exports = {}\nexports[ [=[a 1]=] ] = [=[\n\nTable {\n  2,\n}\n]=]\n\nreturn exports\n";
    in_file(with_jest_test("expect({ 2 }).toMatchSnapshot()"), "src/__snapshots__/a.spec.snap.lua", file);
}

#[test]
fn sources_under_coverage() {
    for seed in seeds(1) {
        let mut mutator = Mutator::new(seed);
        let project = (0..60).fold(Project::with_test(""), |project, index| {
            project.file(format!("src/m{index}.luau"), mutator.text(include_str!("../coverage_syntax.txt")))
        });
        survives(seed, project.test(&["--coverage"]), &[0]).lacks("panicked");
    }
}

#[test]
fn settings() {
    let launcher = r#"-- LuneTest
        local config = { unit = "a\\b", --[=[ é ]=] testTimeout = 0x1f; remotes = { ["ReplicatedStorage.R"] = { "A", B = 'RemoteFunction' } } }
        print(config.unit)"#;
    for (path, valid) in [
        ("perilune.toml", "test-timeout = 9\ntolerate = ['Part.Position', 'é/*']\nstart-time = 1_000"),
        (".lune/test.luau", launcher),
        ("lutest.toml", "[discovery]\nignore = ['é/*']\n[discovery.roblox]\nroots = ['src']\nrequire = 'a.Lutest'"),
        ("luau-run.toml", "[test]\nroots = ['src']\nworker-count = 2"),
        ("needs-engine.txt", "# é\nsrc/b.spec.luau\n"),
    ] {
        in_file(Project::with_test(""), path, valid);
    }
    let aliased = Project::with_test("require('@a/b')").file("src/b.luau", "return 1");
    in_file(aliased, ".luaurc", r#"{ /* é */ "aliases": { "a": "@c/", "c": "./src", } }"#);
}

#[test]
fn projects_and_manifests() {
    let project = r#"{ "name": "é", /* a */ "tree": { "$className": "DataModel",
        "Lighting": { "$properties": { "TimeOfDay": "06:30:00" } },
        "Workspace": { "A": { "$className": "Part", "$properties": { "Position": [1, 2, 3] } }, "B": { "$path": { "optional": "b" } } },
        "ReplicatedStorage": { "Shared": { "$path": "./src" } }, } }"#;
    for (path, valid) in [
        ("default.project.json", project),
        ("wally.toml", "[dev-dependencies]\nTestEZ = 'roblox/testez@0.4.1'"),
        ("pesde.toml", "[dev_dependencies]\ntestez = { wally = 'wally#roblox/testez', version = '^0.4.1' }"),
        ("package.json", r#"{ "devDependencies": { "@rbxts/testez": "0.4.2", "é": "npm:@rbxts/jest@1" } }"#),
        (".gitmodules", "[submodule \"é\"]\n\tpath = modules/testez\n\turl = https://example.com/Roblox/testez.git"),
    ] {
        in_file(Project::with_test(""), path, valid);
    }
    let workspace = Project::empty().file("pnpm-workspace.yaml", "packages: ['packages/*', '!é/{a,b}']");
    let workspace = workspace.file("packages/a/a.spec.luau", "return { a = function() end }");
    damage(workspace.file("packages/a/package.json", "{}"), "pnpm-workspace.yaml", &["test", "--workspace"]);
}

#[test]
fn coverage_to_merge() {
    let project =
        Project::with_test("require('./b')").file("src/b.luau", "return if os.clock() then function() end else 1");
    project.test(&["--coverage-partial", "--coverageDirectory", "part"]).passes(1);
    let valid = project.json("part/coverage-final.json");
    seeds(12).fold(project, |project, seed| {
        let mut mutant = valid.clone();
        Mutator::new(seed).json(&mut mutant);
        let project = project.file("part/coverage-final.json", mutant.to_string());
        survives(seed, project.run_in("", &["merge-coverage", "part", "part"]), &[0, 64]);
        project
    });
}

/// These are scanned for their `require`s and their framework without being run.
#[test]
fn sources_that_are_only_scanned() {
    let source = "--[=[ é ]=] local t = require(script.Parent:WaitForChild('Lutest') :: any) -- JestGlobals\nlocal é = require'@lune/fs'";
    for seed in seeds(1) {
        let mut mutator = Mutator::new(seed);
        let project = (0..60).fold(Project::with_test(""), |project, index| {
            project.file(format!("src/m{index}{}.luau", ["", ".spec"][index % 2]), mutator.text(source))
        });
        let project = project.committed().file("src/m0.luau", "return 1");
        survives(seed, project.run_in("", &["list", "--affected-since", "HEAD"]), &[0, 1, 4]);
    }
}

#[test]
fn positions_in_error_messages() {
    for seed in seeds(1) {
        let mut mutator = Mutator::new(seed);
        let message =
            "ReplicatedStorage.Shared.a.spec:2: é\nsrc/a.spec.luau:4294967295 function f\n[string \"a\"]:0: b";
        let tests: String = (0..60)
            .map(|index| format!("t{index} = function() error({:?}, 0) end,\n", mutator.text(message)))
            .collect();
        let project = Project::game().file("src/a.spec.luau", format!("return {{ {tests} }}"));
        project.test(&[]).ends(1, "FAILED  0 passed, 60 failed");
    }
}
