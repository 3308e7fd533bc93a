use crate::support::{PERILUNE, Project};

const READER: &str = "return require('@lune/fs').readFile('fixture.txt')";
const REFUSED: &str = "@lune/fs does not exist in Roblox";

#[test]
fn a_spec_and_its_helpers_read_from_the_projects_root() {
    let body = "assert(require(script.Parent.tests.Helper) .. require('@lune/fs').readFile('fixture.txt') == 'aa')";
    let project = Project::with_test(body).file("fixture.txt", "a").file("src/tests/Helper.luau", READER);
    project.run_in("src", &["test"]).passes(1);
    let lute = Project::with_test("assert(require('@std/fs').readFileToString('fixture.txt') == 'a')");
    lute.file("fixture.txt", "a").run_in("src", &["test"]).passes(1);
}

#[test]
fn game_code_and_packages_are_refused() {
    for (file, module) in [
        ("src/Game.luau", "Game"),
        ("src/_Index/tests/Package.luau", "_Index.tests.Package"),
        ("src/node_modules/a/test/Package.luau", "node_modules.a.test.Package"),
        ("src/roblox_packages/spec/Package.luau", "roblox_packages.spec.Package"),
    ] {
        let project = Project::with_test(&format!("require('@lune/fs') require(script.Parent.{module})"));
        project.file("fixture.txt", "a").file(file, READER).test(&[]).fails_with(REFUSED);
    }
    let project = Project::with_test("require(script.Parent.Game)");
    project.file("src/Game.luau", "return require('@perilune/lute/std/fs')").test(&[]).fails_with("game code cannot");
    let body = "it('a', function() require('@lune/fs') expect(function() require(script.Parent.Game) end).toThrow('game code') end)";
    Project::with_jest().jest_spec("src/a.spec.luau", body).file("src/Game.luau", READER).test(&[]).passes(1);
}

#[test]
fn an_unmounted_file_that_game_code_reaches_is_refused_too() {
    let with_tools = |project: Project| {
        let project = project.file(".luaurc", r#"{ "aliases": { "tools": "tools" } }"#).file("fixture.txt", "a");
        let project = project.file("tools/Outer.luau", "return require('./Inner')").file("tools/Inner.luau", READER);
        project.file("src/Game.luau", "return require('@tools/Outer')")
    };
    for body in
        ["require('./Game')", "require('@tools/Outer') require('./Game')", "require('@tools/Inner') require('./Game')"]
    {
        with_tools(Project::with_test(body)).test(&[]).fails_with(REFUSED);
        let jest = Project::with_jest().jest_spec("src/a.spec.luau", &format!("it('a', function() {body} end)"));
        with_tools(jest).test(&[]).fails_with(REFUSED);
    }
    with_tools(Project::with_test("assert(require('@tools/Outer') == 'a')")).test(&[]).passes(1);
    with_tools(Project::with_test("require('./Game')")).file("tools/Inner.luau", "return 1").test(&[]).passes(1);
}

#[test]
fn without_a_game_any_module_may_use_them() {
    let spec = "return { test = function() assert(require('./Tool') == 'a') end }";
    Project::empty().file("a.spec.luau", spec).file("Tool.luau", READER).file("fixture.txt", "a").test(&[]).passes(1);
}

#[test]
fn the_key_is_hidden_from_specs_and_not_from_scripts() {
    let source = "local process = require('@lune/process')
        local child = process.exec(process.env.PERILUNE, { 'run', 'show.luau' }).stdout:match('%w*')
        print(`<{process.env.ROBLOX_OPEN_CLOUD_API_KEY}|{child}|{process.env.OTHER}>`)";
    let project = Project::with_test(source)
        .file("a.luau", source)
        .file("show.luau", "print(require('@lune/process').env.ROBLOX_OPEN_CLOUD_API_KEY or '')")
        .env("PERILUNE", PERILUNE)
        .env("ROBLOX_OPEN_CLOUD_API_KEY", "made4up")
        .env("OTHER", "seen");
    project.test(&["-v", "--backend", "sim"]).passes(1).has("<nil||seen>");
    project.run_in("", &["run", "a"]).exits(0).has("<made4up|made4up|seen>");
}

#[test]
fn each_file_has_its_own_environment() {
    let spec =
        "return { test = function() local env = require('@lune/process').env assert(not env.MINE) env.MINE = '1' end }";
    (0..8).fold(Project::empty(), |project, name| project.file(format!("{name}.spec.luau"), spec)).test(&[]).passes(8);
}

#[test]
fn what_a_spec_writes_goes_into_the_report() {
    let project = Project::with_test("require('@lune/stdio').write('<written>\\n')");
    project.test(&[]).passes(1).lacks("<written>");
    project.test(&["-v"]).passes(1).has("<written>");
}

#[test]
fn exit_is_a_scripts_verdict_and_fails_any_other_spec() {
    let exit = |code| format!("pcall(require('@lune/process').exit, {code})");
    let script = |source| Project::empty().settings("script-tests = ['a.luau']").file("a.luau", source).test(&[]);
    script(format!("task.delay(1, error) {} error('after')", exit(0))).passes(1);
    script(exit(3)).fails_with("it exited with code 3");
    script(format!("task.delay(1, function() {} end)", exit(3))).fails_with("it exited with code 3");
    Project::with_test(&exit(0)).test(&[]).fails_with("it called process.exit(0)").has("src/a.spec.luau:2");
}

#[test]
fn a_server_that_is_left_is_named() {
    let run = Project::with_test("require('@lune/net').serve(0, print)").test(&[]).passes(1);
    run.has("a server on port").has("was left running, and has been ended").has("src/a.spec.luau:2");
}
