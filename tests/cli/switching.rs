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
    project.test(&[]).passes(4);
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
        ("export default { test: { coverageTreshold: {} } }", "did you mean `coverageThreshold`?"),
        ("export default { test: { projects: [{ setupfiles: [] }] } }", "`projects.setupfiles` is not an option"),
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
fn the_jest_config_is_read_beside_perilune_toml_unless_that_says_not() {
    let project =
        two_folders().file("jest.config.json", r#"{ "test": { "projects": ["ReplicatedStorage/Shared/a"] } }"#);
    let project = project.settings("setup-files = ['src/setup.luau']");
    project.test(&[]).passes(1);
    let project = project.settings("jest-config = false");
    project.test(&[]).ends(1, "FAILED  0 passed, 2 failed");
    project.test(&["--config", "jest.config.json", "--setupFiles", "src/setup.luau"]).passes(1);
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
    let project = project.file(".lune/test.luau", format!("{launcher}\nconfig.unit = 'other'"));
    project.test(&[]).exits(64).has(".lune/test.luau:8: this part of the config is computed");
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

#[test]
fn a_jest_config_module_is_told_of_options_that_are_not_read() {
    let with = |options: &str| {
        let project = Project::with_jest().jest_spec("src/a.spec.luau", PASSES);
        project.file("src/jest.config.luau", format!("return {{ {options} }}")).test(&[])
    };
    with("setupFile = {}")
        .exits(64)
        .has("src/jest.config.luau: `setupFile` is not an option; did you mean `setupFiles`?");
    with("automock = true").exits(64).has("`automock` cannot be honoured");
    with("automock = false, port = 1").passes(1).has("`automock` has no effect").has("`port` has no effect");
    for (typed, meant) in [
        ("clearmocks", "clearMocks"),
        ("rots", "roots"),
        ("autoMock", "automock"),
        ("snapshotSerializer", "snapshotSerializers"),
    ] {
        with(&format!("{typed} = true")).exits(64).has(&format!("did you mean `{meant}`?"));
    }
}

#[test]
fn each_key_becomes_its_setting() {
    let jest = r#"{ "backend": "studio-cli", "color": false, "showLuau": false, "parallel": "auto", "timeout": 60000,
        "formatters": ["default", ["agent", { "maxFailures": 1 }]], "gameOutput": true, "outputFile": "out.json",
        "universeId": "11", "placeId": 22, "studioPath": "studio.exe", "silent": false, "luauRoots": ["src"],
        "workspace": { "outputFile": true }, "port": 3001, "sourceMap": true, "coverageCache": true, "uploadCache": true,
        "test": { "verbose": true, "collectCoverage": true, "coverageDirectory": "c", "projects": ["ReplicatedStorage"],
            "coverageReporters": ["clover", "html"], "coverageThreshold": { "branches": 70 },
            "coveragePathIgnorePatterns": ["/vendor/", "**/gen/**"] } }"#;
    let from_jest = r#"escalate-to = "studio-cli"
        jest-config = false
        jest-projects = [{ instance = "ReplicatedStorage", name = "ReplicatedStorage" }]
        workspace = { output-file = true }
        cloud = { parallel = 3, timeout = 60.0, universe-id = 11, place-id = 22 }
        studio = { file-timeout = 60.0, path = "studio.exe" }
        [report]
        color = false
        show-code = false
        formatters = ["default", "agent"]
        game-output = "game-output.log"
        output-file = "out.json"
        silent = false
        verbose = true
        [coverage]
        enabled = true
        directory = "c"
        reporters = ["html"]
        thresholds = { branches = 70 }
        include = ["src"]
        exclude = ["**/vendor/*", "**/gen/**", "**/*.client.*", "**/*.server.*"]"#;
    let cases = [
        ("jest.config.json", jest, from_jest),
        (
            "luau-run.toml",
            "paths.studio = 's.exe'
            test = { worker-count = 4, progress = 'never', spec-timeout-seconds = 9, timeout-seconds = 99,
                roblox-studio = { visibility = 'visible', shutdown = 'normal', boot-timeout-seconds = 7, rojo-project = 'a.project.json' } }",
            "workers = 4\ntest-timeout = 9\nrun-timeout = 99\nrojo-project = 'a.project.json'\nreport.progress = 'never'
            studio = { path = 's.exe', headed = true, shutdown = 'normal', boot-timeout = 7 }",
        ),
        (
            "lutest.toml",
            "roblox = { universe_id = 1, place_id = 2, timeout_seconds = 3, poll_interval_seconds = 2 }",
            "cloud = { universe-id = 1, place-id = 2, timeout = 3 }",
        ),
        (
            ".lune/test.luau",
            "-- LuneTest\nlocal config = { fallback = false, testTimeout = 4, timeout = 5, startTimeout = 6, cloud = { placeId = '2' } }",
            "fallback = false\ntest-timeout = 4\nstudio = { file-timeout = 5, boot-timeout = 6 }\ncloud.place-id = 2",
        ),
    ];
    for (name, theirs, ours) in cases {
        let project = Project::game().file(name, theirs);
        project.run_in("", &["init"]).exits(0);
        let table = |text: &str| toml::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(table(&project.read("perilune.toml")), table(ours), "{name}");
    }
}

#[test]
fn their_coverage_and_report_settings_take_effect() {
    let config = "gameOutput: true\ntest: { collectCoverage: true, coverageThreshold: { lines: 100 }, projects: [ReplicatedStorage] }";
    let project = Project::with_test("print(require(script.Parent.Hi))")
        .file("src/Hi.luau", "return 'hi'")
        .file("jest.config.yaml", config)
        .file("src/Main.server.luau", "print()");
    project.test(&[]).passes(1);
    assert_eq!(project.json("game-output.log")[0]["message"], "hi");
    let project = project.file("src/Unused.luau", "return 1").settings("seed = 1");
    project.test(&[]).exits(1).has("below the threshold");
}

#[test]
fn jest_roblox_clis_flags_are_taken_as_it_spells_them() {
    let project = Project::with_test("");
    let lines = [
        "--port 3001 --studioPath false --headed --apiKey secret --universeId 1 --placeId 2 --backend sim",
        "--parallel src/a.spec.luau",
        "--parallel auto --verbose --verbose",
        "--parallel 2 --no-upload-cache --no-coverage-cache --no-show-luau --no-color --sourceMap --timeout 1000",
        "--coverage --no-coverage --coverageDirectory c --coverageReporters text lcov --collectCoverageFrom a --collectCoverageFrom b",
        "--updateSnapshot --passWithNoTests --rojoProject default.project.json --typecheck --typecheckTsconfig t.json",
    ];
    for line in lines {
        project.test(&Vec::from_iter(line.split(' '))).passes(1).lacks("secret");
    }
    project.test(&["--parallel", "0"]).exits(64).has("above zero");
}
