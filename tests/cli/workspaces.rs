//! `--workspace`.

use crate::support::Project;

fn two_packages() -> Project {
    Project::empty()
        .file("packages/a/perilune.toml", "")
        .file("packages/a/package.json", r#"{ "name": "@scope/a" }"#)
        .file("packages/a/a.spec.luau", "return { test = function() end }")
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
