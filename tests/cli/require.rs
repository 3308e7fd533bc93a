use crate::support::Project;

#[test]
fn every_form_of_path_reaches_the_same_module() {
    let body = r#"
        local util = require(script.Parent.Lib.Util)
        for _, path in { "./Lib/Util", "../Shared/Lib/Util", "@game/ReplicatedStorage/Shared/Lib/Util", "@LIB/Util", "@again" } do
            assert(select(2, assert(pcall(require, path))) == util, path)
        end
        assert(require("./Lib").util == util)"#;
    Project::with_test(body)
        .file("src/Lib/init.luau", "return { util = require('@self/Util') }")
        .file("src/Lib/Util.luau", "return {}")
        .file(".luaurc", r#"{ /* comment */ "aliases": { "lib": "./src/Lib", "again": "@lib/Util", } }"#)
        .test(&[])
        .passes(1);
}

#[test]
fn a_spec_outside_the_project_requires_by_disk_paths() {
    Project::game()
        .file("src/Util.luau", "return {}")
        .file("tools/Extra.luau", "return 3")
        .file(
            "spec/a.spec.luau",
            "return { a = function()
                assert(require('../src/Util') == require(game.ReplicatedStorage.Shared.Util) and require('../tools/Extra') == 3)
            end }",
        )
        .test(&[])
        .passes(1);
}

#[test]
fn a_module_may_yield_and_runs_once_for_all_who_wait() {
    let body = "local other task.spawn(function() other = require('./Slow') end)
                assert(require('./Slow') == other and _G.runs == 1)";
    Project::with_test(body)
        .file("src/Slow.luau", "_G.runs = (_G.runs or 0) + 1 task.wait(5) return {}")
        .test(&[])
        .passes(1);
}

#[test]
fn a_cycle_shows_its_chain() {
    Project::with_test("require('./A')")
        .file("src/A.luau", "return require('./B')")
        .file("src/B.luau", "task.wait() return require('./A')")
        .test(&[])
        .fails_with("Shared.A -> ReplicatedStorage.Shared.B -> ReplicatedStorage.Shared.A")
        .has("src/B.luau:1");
}

#[test]
fn a_failing_module_is_shown_at_its_own_line() {
    Project::with_test("require('./Outer')")
        .file("src/Outer.luau", "return require('./Inner')")
        .file("src/Inner.luau", "\n\nerror('broken')")
        .test(&[])
        .fails_with("> 3 | error('broken')")
        .has("at src/Outer.luau:1")
        .has("at test (src/a.spec.luau:2)");
}

#[test]
fn bad_requires_say_why() {
    let run = |call: &str| Project::with_test(call).file("src/Nothing.luau", "").test(&[]);
    run("require('./Nothing')").fails_with("did not return exactly one value");
    run("require('./Missing')").fails_with(r#"ReplicatedStorage.Shared has no child "Missing""#);
    run("require('Nothing')").fails_with("must start with ./, ../ or @");
    run("require('@nope/x')").fails_with("no .luaurc defines the alias @nope");
    run("require(workspace)").fails_with("invalid argument");
}

#[test]
fn an_alias_reaches_a_data_file_that_the_project_mounts() {
    let body =
        "for _, name in { 'j', 't', 'y' } do assert(require(`@s/{name}`) == require(script.Parent[name]), name) end";
    Project::with_test(body)
        .file("src/j.json", "{}")
        .file("src/t.toml", "a = 1")
        .file("src/y.yaml", "a: 1")
        .file(".luaurc", r#"{ "aliases": { "s": "src" } }"#)
        .test(&[])
        .passes(1);
}
