//! Other runners' settings.

use crate::support::Project;

const PASSES: &str = "it('passes', function() end)";
const FAILS: &str = "it('fails', function() error('ran') end)";
const TABLE: &str = "return { test = function() end }";

/// Only `a` passes, and only after its setup.
fn two_folders() -> Project {
    Project::with_jest()
        .jest_spec(
            "src/a/one.spec.luau",
            "it('is set up', function() expect(game:GetAttribute('Ready')).toBe(true) end)",
        )
        .jest_spec("src/b/two.spec.luau", FAILS)
        .file("src/setup.luau", "game:SetAttribute('Ready', true) return nil")
}

#[test]
fn a_jest_config_is_read_in_every_format() {
    let object = r#"{ "test": { "projects": ["ReplicatedStorage/Shared/a"], "setupFiles": ["./src/setup.luau"] } }"#;
    let configs = [
        ("json", object.to_owned()),
        ("yaml", "test:\n  projects: [ReplicatedStorage/Shared/a]\n  setupFiles:\n    - src/setup".into()),
        (
            "toml",
            "[test]\ntestMatch = ['src/a/*.spec.luau']\nsetupFilesAfterEnv = ['ReplicatedStorage/Shared/setup']".into(),
        ),
        ("cjs", format!("'use strict';\nmodule.exports = {object};")),
        ("mjs", format!("const config = {object};\nexport {{ config as default }};")),
        (
            "ts",
            format!("import {{ defineConfig, type C }} from 'x';\nexport default defineConfig({object} satisfies C);"),
        ),
    ];
    for (extension, text) in configs {
        two_folders().file(format!("jest.config.{extension}"), text).test(&[]).passes(1).has("1 of the spec files");
    }
}

#[test]
fn imports_and_extends_are_followed_and_survive_init() {
    let project = two_folders()
        .file("jest.config.ts", "export { default } from './config/main.js';")
        .file("config/base.yaml", "test:\n  setupFiles: [src/setup.luau]")
        .file(
            "config/names.ts",
            "export const names = { folder: 'a' } as const;\nexport const rest: object = { clearMocks: true };",
        )
        .file(
            "config/main.ts",
            "import { names, rest as more } from './names';
            export default defineConfig({ extends: './base.yaml', placeFile: './game.rbxl', jestPath: 'Packages/Jest',
                test: { projects: [defineProject({ test: { // one
                    displayName: { name: 'client', color: 'magenta' }, include: ['**/*.spec.luau'],
                    outDir: `src/${names.folder}`, ...more } })] } });",
        );
    project.test(&["--project", "client"]).passes(1);
    project.run_in("", &["init"]).exits(0);
    assert!(project.read("perilune.toml").contains("clearMocks = true"));
    project.test(&[]).passes(4).lacks("is not read");
}

#[test]
fn options_reach_the_specs_and_patterns_add_specs() {
    let config = "export default { test: { testTimeout: 1_000, testMatch: ['**/*.check.luau'], testPathIgnorePatterns: ['/old/'] } }";
    let project = Project::with_jest().file("jest.config.js", config).jest_spec("src/old/a.check.luau", FAILS);
    project.jest_spec("src/a.check.luau", "it('is slow', function() task.wait(2) end)").test(&[]).fails_with("is slow");
}

#[test]
fn what_cannot_be_read_or_honoured_stops_the_run() {
    let cases = [
        ("export default {\n\ttimeout: 60 * 1000,\n}", "jest.config.ts:2: `60 * 1000` is computed"),
        ("export default {\n\n\tbackend: process.env.B }", "jest.config.ts:3: `process.env.B` is computed"),
        ("const c = {};\nc.test = {};\nexport default c", "jest.config.ts:2: `c.test = {};` is computed"),
        ("const a = b, b = a;\nexport default a", "refers to itself"),
        ("export { default } from './jest.config'", "refers to itself"),
        ("export default { extends: './jest.config.ts' }", "extends itself"),
        ("export default {\n\ttest: [1,, }", "is not valid TypeScript"),
        ("export default { test: { globalSetup: 'a' } }", "`globalSetup` cannot be honoured"),
        ("export default { test: { coverageThreshold: { lines: -5 } } }", "`coverageThreshold` cannot be honoured"),
        ("export default { test: { setupFiles: ['gone'] } }", "\"gone\", which is no module"),
        ("export default { test: { projects: ['Workspace/Gone'] } }", "\"Workspace/Gone\" is not in the place"),
    ];
    for (config, message) in cases {
        Project::game().file("jest.config.ts", config).test(&[]).exits(64).has(message);
    }
}

#[test]
fn a_key_without_effect_is_reported() {
    let project =
        Project::with_jest().jest_spec("src/a.spec.luau", PASSES).file("jest.config.json", r#"{ "notify": true }"#);
    project.test(&[]).passes(1).has("jest.config.json: `notify` has no effect");
}

#[test]
fn perilune_toml_decides_whether_the_jest_config_is_read() {
    let project =
        two_folders().file("jest.config.json", r#"{ "test": { "projects": ["ReplicatedStorage/Shared/a"] } }"#);
    let project = project.settings("");
    project.test(&[]).ends(1, "FAILED  0 passed, 2 failed").has("jest.config.json is not read");
    project.test(&["--config", "jest.config.json", "--setupFiles", "src/setup.luau"]).passes(1);
    project.settings("jest-config = true\nsetup-files = ['src/setup.luau']").test(&[]).passes(1);
}

#[test]
fn lunetests_launcher_is_read() {
    let launcher = "-- LuneTest launcher.\nlocal config = {\n\tunit = \"specs\", -- fast\n\t--[[ e2e = 1, ]] port = 1;
        remotes = { [\"ReplicatedStorage.Remotes\"] = { \"Chat\", Get = \"RemoteFunction\" } },\n}\nerror('never run')";
    let spec = "return { test = function() local r = game.ReplicatedStorage.Remotes assert(r.Chat and r.Get:IsA('RemoteFunction')) end }";
    let project = Project::game().file(".lune/test.luau", launcher).file("specs/ASpec.luau", spec);
    project.test(&[]).passes(1).has("`port` has no effect");
    let project = project.file(".lune/test.luau", launcher.replace("\"specs\"", "root .. \"specs\""));
    project.test(&[]).exits(64).has(".lune/test.luau:3: this part of the config is computed");
}

#[test]
fn lutests_and_luau_runs_roots_choose_the_specs() {
    let files = [
        ("lutest.toml", "[discovery]\nignore = ['src/a/old']\n[discovery.roblox]\nroots = ['src/a']"),
        ("luau-run.toml", "[test]\nroots = ['src/a/new']\nworker-count = 2"),
    ];
    for (name, text) in files {
        let project = Project::game().file(name, text).file("src/a/new/a.spec.luau", TABLE);
        project.file("src/a/old/b.spec.luau", "error()").file("src/c.spec.luau", "error()").test(&[]).passes(1);
    }
    Project::game()
        .file("lutest.toml", "[discovery]\ngitignore = false")
        .test(&[])
        .exits(64)
        .has("discovery.gitignore");
}
