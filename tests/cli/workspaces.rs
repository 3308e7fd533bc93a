//! `--workspace`.

use serde_json::json;

use crate::support::{PERILUNE, Project};

fn two_packages() -> Project {
    Project::empty()
        .file("packages/a/perilune.toml", "")
        .file("packages/a/package.json", r#"{ "name": "@scope/a" }"#)
        .file("packages/a/a.spec.luau", "return { test = function() print('from a') end }")
        .file("packages/b/jest.config.json", "{}")
        .file("packages/b/b.spec.luau", "return { test = function() error('in b') end }")
        .file("packages/docs/README.md", "")
}

#[test]
fn each_kind_of_workspace_runs_its_packages() {
    let files = [
        ("perilune.toml", "[workspace]\npackages = ['packages/*']"),
        ("pnpm-workspace.yaml", "packages:\n  - packages/*"),
        ("pesde.toml", "workspace_members = ['packages/*']"),
        ("jest.config.ts", "export default { workspace: { root: '.', packages: ['packages/*'] } }"),
    ];
    for (name, text) in files {
        let project = two_packages().file(name, text);
        project.test(&["--workspace"]).exits(1).has("in b").has("1 of 2 packages passed; not b (exit 1)");
        project.run_in("packages/b", &["test", "--workspace", "--packages", "@scope/a"]).exits(0).lacks("in b");
    }
}

#[test]
fn a_missing_workspace_or_package_is_named() {
    two_packages().test(&["--workspace"]).exits(64).has("there is no workspace");
    let project = two_packages().file("pnpm-workspace.yaml", "packages: ['packages/*', '!packages/b']");
    project.test(&["--workspace", "--packages", "b"]).exits(64).has("it has @scope/a");
}

fn workspace(settings: &str) -> Project {
    two_packages().settings(&format!("[workspace]\npackages = ['packages/*']\n{settings}"))
}

#[test]
fn report_files_are_merged_and_on_request_separate() {
    let project = workspace("output-file = true\n[report]\njunit = 'all.xml'");
    let run = project.test(&["--workspace", "--outputFile", "all.json", "--gameOutput", "printed.json"]);
    run.ends(1, "FAILED  1 passed, 1 failed");
    let totals = |path| ["success", "numTotalTests"].map(|key| project.json(path)[key].clone());
    assert_eq!(totals("all.json"), [json!(false), json!(2)]);
    assert_eq!(totals(".perilune/output/@scope+a/results.json"), [json!(true), json!(1)]);
    assert_eq!(totals(".perilune/output/b/results.json"), [json!(false), json!(1)]);
    let (xml, printed) = (project.read("all.xml"), project.json("printed.json"));
    assert!(xml.contains(r#"tests="2" failures="1""#) && xml.contains(r#"name="packages/b/b.spec.luau""#), "{xml}");
    assert_eq!([&printed[0]["package"], &printed[0]["entries"][0]["message"]], ["@scope/a", "from a"]);

    let output = project.command("", &["test", "--workspace", "--formatters", "json", "default"]).output().unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["numTotalTests"], 2);
}

#[test]
fn a_shared_jest_config_declares_the_workspace_and_its_files() {
    let shared = "export default defineConfig({ outputFile: true,
        workspace: { packages: ['packages/*'], root: '../..', gameOutput: true } });";
    let extends = "export default { extends: '../testing/jest.shared.ts' };";
    let project = Project::empty().file("packages/testing/jest.shared.ts", shared);
    let project = ["foo", "bar"].iter().fold(project, |project, name| {
        let project = project.file(format!("packages/{name}/jest.config.ts"), extends);
        project.file(format!("packages/{name}/a.spec.luau"), "return { test = function() end }")
    });
    project.run_in("packages/foo", &["test", "--workspace"]).passes(2);
    assert_eq!(project.json("jest-output.log")["numPassedTests"], 2);
    assert_eq!(project.json(".perilune/output/bar/game-output.json")[0]["package"], "bar");
    project.test(&["--workspace", "--workspace-root", "packages/testing"]).passes(2);
    let project = project.file("jest.config.ts", "export { default } from './packages/testing/jest.shared.ts';");
    project.test(&["--workspace", "--packages", "foo"]).passes(1);
}

#[test]
fn a_package_that_cannot_start_shows_in_the_merged_files() {
    let project = workspace("").file("packages/b/perilune.toml", "sead = 1");
    project.test(&["--workspace", "--outputFile", "all.json"]).exits(64).has("b: perilune.toml:1").has("1 passed");
    assert_eq!(project.json("all.json")["success"], false);
}

#[test]
fn a_filter_must_select_a_test_in_some_package() {
    let project = workspace("");
    for filter in [&["a.spec"][..], &["packages/a"], &["--testPathPattern", "a.spec"]] {
        project.test(&[&["--workspace"], filter].concat()).passes(1);
    }
    for filter in [&["packages/a", "typo"][..], &["-t", "typo"], &["--project", "typo"]] {
        project.test(&[&["--workspace"], filter].concat()).exits(4).has("in any package");
    }
}

#[test]
fn each_package_has_its_own_threshold_and_can_run_alone() {
    let project = workspace("")
        .file("packages/a/perilune.toml", "[coverage]\nenabled = true\nthresholds = { lines = 50 }")
        .file("packages/a/Unused.luau", "return 1")
        .file("packages/b/b.spec.luau", "return { test = function() end }");
    project.test(&["--workspace"]).exits(1).has("below the threshold").has("not @scope/a (exit 1)");
    assert!(project.path("packages/a/coverage/lcov.info").exists() && !project.path("packages/b/coverage").exists());
    project.run_in("packages/b", &["test"]).passes(1);
    project.test(&[]).has("only --workspace tests each");
}

/// `app` has `core` through a link, `tool` requires it by its path, and `other` has nothing to do with it.
fn linked() -> Project {
    let spec = |body: &str| format!("return {{ test = function() {body} end }}");
    let game =
        r#"{ "name": "app", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "node_modules" } } }"#;
    Project::empty()
        .file("pnpm-workspace.yaml", "packages: ['*']")
        .file("core/perilune.toml", "")
        .file(
            "core/tsconfig.json",
            r#"{ "compilerOptions": { "typeRoots": ["@rbxts"], "rootDir": "src", "outDir": "out" } }"#,
        )
        .file("core/src/price.ts", "")
        .file("core/out/price.luau", "return 1")
        .file("core/core.spec.luau", spec(""))
        .file("app/default.project.json", game)
        .link("app/node_modules/linked", "core")
        .file("app/uses.spec.luau", spec("assert(require(game.ReplicatedStorage.linked.out.price) == 1)"))
        .file("app/apart.spec.luau", spec(""))
        .file("tool/perilune.toml", "")
        .file("tool/tool.spec.luau", spec("assert(require('../core/out/price') == 1)"))
        .file("other/perilune.toml", "")
        .file("other/other.spec.luau", spec(""))
        .file(".gitignore", "out")
        .committed()
}

#[test]
fn changes_are_followed_through_links_and_from_typescript() {
    let affected = |project: Project| project.test(&["--workspace", "--affected-since", "HEAD", "-v"]);
    let run = affected(linked().file("core/src/price.ts", "// changed").file("core/out/price.luau", "return 2"));
    run.ends(1, "FAILED  1 passed, 2 failed").has("uses.spec").has("tool.spec").has("core.spec");
    affected(linked().file("other/data.json", "{}")).passes(1).has("other.spec");
    affected(linked().file("pnpm-lock.yaml", "")).passes(5);
}

#[test]
fn a_package_that_is_reached_only_through_the_workspaces_own_links_is_followed() {
    let game = r#"{ "name": "app", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "../../node_modules" } } }"#;
    let project = workspace("")
        .file("packages/a/Price.luau", "return 1")
        .link("node_modules/hoisted", "packages/a")
        .file("packages/b/default.project.json", game)
        .file(
            "packages/b/b.spec.luau",
            "return { test = function() require(game.ReplicatedStorage.hoisted.Price) end }",
        )
        .committed()
        .file("packages/a/Price.luau", "error('changed')");
    project.test(&["--workspace", "--packages", "b", "--affected-since", "HEAD"]).fails_with("changed");
}

#[test]
fn a_member_with_specs_needs_no_settings() {
    for spec in ["src/c.spec.luau", "c.test/init.lua", "tests/CSpec.luau"] {
        let project = two_packages().settings("[workspace]\npackages = ['packages/**', '!packages/b']");
        let project = project.file(format!("packages/c/{spec}"), "return { test = function() error('in c') end }");
        project.test(&["--workspace"]).exits(1).has("in c").has("1 of 2 packages passed; not c (exit 1)");
        project.run_in("packages/c", &["test"]).ends(1, "FAILED  0 passed, 1 failed");
    }
}

#[test]
fn each_project_must_be_in_some_package() {
    let project = workspace("")
        .file("packages/a/default.project.json", r#"{ "name": "a", "tree": { "$path": "src" } }"#)
        .file("packages/a/src/jest.config.luau", "return { displayName = 'client' }")
        .file("packages/a/src/c.spec.luau", "return { test = function() end }");
    project.test(&["--workspace", "--project", "client"]).exits(0);
    project.test(&["--workspace", "--project", "client", "typo"]).exits(4).has("no project named \"typo\"");
}

#[test]
fn the_time_limit_covers_every_package_and_its_build() {
    let pause = "require('@lune/task').wait(0.3)";
    let build = format!("build = '\"{PERILUNE}\" run pause.luau'");
    let project = ["a", "b"].iter().fold(workspace(""), |project, name| {
        let project = project.file(format!("packages/{name}/perilune.toml"), &build);
        project.file(format!("packages/{name}/pause.luau"), pause)
    });
    project.test(&["--workspace", "--run-timeout", "0.5"]).exits(2).has("its time limit of 0.5 seconds");
    project.run_in("packages/a", &["test", "--run-timeout", "0.2"]).exits(2);
}
