//! Which files are specs, which project is loaded, and filters.

use crate::support::Project;

const PASSING: &str = "return { one = function() end }";
const FAILING: &str = "error('this is not one of our specs')";

#[test]
fn specs_are_known_by_name_and_dependencies_by_their_place_on_disk() {
    let specs =
        ["src/a.spec.lua", "src/b.test.luau", "src/c.spec/init.luau", "tests/DSpec.luau", "src/Packages/e.spec.luau"];
    let others = [
        "src/WeaponSpec.luau",
        "src/_Index/x/a.spec.luau",
        "node_modules/x/a.spec.luau",
        "roblox_packages/a.spec.luau",
        "src/vendor/a.spec.luau",
        "build/a.spec.luau",
        "src/old/a.spec.luau",
    ];
    let project = specs.iter().fold(Project::game(), |project, path| project.file(path, PASSING));
    others
        .iter()
        .fold(project, |project, path| project.file(path, FAILING))
        .file(".gitmodules", "[submodule \"v\"]\npath = src/vendor\nurl = https://example.com/v.git")
        .file(".gitignore", "build")
        .settings("exclude = ['src/old']")
        .test(&[])
        .passes(specs.len());
}

#[test]
fn a_mounted_spec_runs_although_git_ignores_it() {
    Project::game().file("src/a.spec.luau", PASSING).file(".gitignore", "src").test(&[]).passes(1);
}

#[test]
fn the_project_that_mounts_most_specs_is_chosen_and_named() {
    let library = |name: &str, path: &str| format!(r#"{{ "name": "{name}", "tree": {{ "$path": "{path}" }} }}"#);
    let project = Project::with_test("print(script.Parent.Name)")
        .file("other/x.luau", "")
        .file("default.project.json", library("Default", "other"))
        .file("dev.project.json", library("Dev", "src"));
    project.test(&["-v"]).passes(1).has("using dev.project.json").has("  Dev");
    let project = project.file("default.project.json", library("Default", "src"));
    project.test(&["-v"]).has("using default.project.json").has("  Default");
    project.test(&["-v", "--rojo-project", "dev.project.json"]).has("  Dev");
}

#[test]
fn the_specs_of_another_project_are_left_out_with_a_note() {
    Project::with_test("")
        .file("demo/default.project.json", r#"{ "name": "Demo", "tree": { "$path": "src" } }"#)
        .file("demo/src/a.spec.luau", FAILING)
        .test(&[])
        .passes(1)
        .has("left out 1 spec files of other Rojo projects, such as demo/src/a.spec.luau");
}

#[test]
fn filters_are_kinds_paths_or_parts_of_names() {
    let project = Project::game()
        .file("tests/unit/Economy/CoinsSpec.luau", "return { adds = print, removes = print }")
        .file("tests/e2e/server/BootSpec.luau", FAILING)
        .file("src/Shop/a.spec.luau", "return { adds = print }");
    project.test(&["unit"]).passes(3);
    project.test(&["unit", "Economy"]).passes(2);
    project.test(&["unit", "adds"]).passes(2);
    project.test(&["unit", "CoinsSpec › removes", "src/Shop"]).passes(2);
    project.test(&["tests/unit/Economy/CoinsSpec.luau"]).passes(2);
    project.run_in("src", &["test", "Shop"]).passes(1);
}

#[test]
fn finding_nothing_is_not_a_pass() {
    let nothing = "INCOMPLETE  0 passed, 0 failed";
    Project::game().test(&[]).ends(4, nothing).has("no spec was found");
    Project::with_test("").test(&["absent"]).ends(4, nothing).has("no test matches");
    Project::game().test(&["--pass-with-no-tests"]).exits(0);
}

#[test]
fn a_spec_of_no_dialect_fails_with_a_hint() {
    for source in ["return 1", "", "return {}"] {
        Project::game().file("src/a.spec.luau", source).test(&[]).fails_with("declares no tests").has("hint:");
    }
}

#[test]
fn each_filter_word_must_select_a_test() {
    let project = Project::game().file("src/a.spec.luau", "return { first = print, second = print }");
    let incomplete = "INCOMPLETE  2 passed, 0 failed";
    project.test(&["src/a.spec.luau", "src/typo.spec.luau"]).ends(4, incomplete).has("\"src/typo.spec.luau\"");
    project.test(&["first", "second", "third"]).ends(4, incomplete).has("\"third\"").lacks("\"first\"");
    project.test(&["src", "third", "--pass-with-no-tests"]).ends(0, incomplete);
    project.test(&["src", "second"]).passes(2);
}
