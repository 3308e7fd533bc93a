use super::run;
use crate::support::Project;

#[test]
fn a_script_is_found_by_path_or_by_name() {
    let project = Project::empty()
        .file("tools/a.lua", "print('path')")
        .file("lune/b.luau", "print('lune')")
        .file(".lune/b.luau", "print('hidden')")
        .file(".lune/c/init.luau", "print(require('@self/word'))")
        .file(".lune/c/word.luau", "return 'folder'")
        .file("b", "not Luau");
    for (name, output) in [("tools/a.lua", "path\n"), ("tools/a", "path\n"), ("b", "lune\n"), ("c", "folder\n")] {
        assert_eq!(project.run_in("", &["run", name]).exits(0).text, output);
    }
    project.run_in("", &["run", "nowhere"]).exits(64).has("there is no script \"nowhere\"");
}

#[test]
fn everything_after_the_script_is_its_own() {
    let project = Project::empty().file("a.luau", "print(table.concat(require('@lune/process').args, '|'))");
    let run = project.run_in("", &["run", "a", "--help", "--place", "x y", "--", "-"]);
    assert_eq!(run.exits(0).text, "--help|--place|x y|--|-\n");
}

#[test]
fn standard_input_is_the_script_or_its_input() {
    let reader = "local stdio = require('@lune/stdio') stdio.write(stdio.readLine():upper() .. stdio.readToEnd())";
    let project = Project::empty().file("word.luau", "return 'near'").file("read.luau", reader);
    project
        .run_with_input(&["run", "-"], "print(require('./word'))\nerror('no')")
        .exits(1)
        .has("near\n")
        .has("stdin:2");
    assert_eq!(project.run_with_input(&["run", "-"], "\u{feff}#!/bin/lune\r\nprint(1)").exits(0).text, "1\n");
    assert_eq!(project.run_with_input(&["run", "read"], "one\ntwo\n").exits(0).text, "ONE\ntwo\n");
}

#[test]
fn an_uncaught_error_shows_its_file_and_line() {
    run("local function f()\n\terror('boom')\nend\nf()").exits(1).has("error: boom").has("at f (main.luau:2)");
    run("\nlocal = 1").exits(1).has("Expected identifier").has("main.luau:2");
    let project = Project::empty().file("a.luau", "require('./lib/b')").file("lib/b.luau", "\n\nerror('deep')");
    project.run_in("", &["run", "a"]).exits(1).has("error: deep").has("lib/b.luau:3").has("at a.luau:1");
}

#[test]
fn an_error_in_any_thread_fails_the_script_and_stops_no_other() {
    let source = "local task = require('@lune/task') task.spawn(error, 'side') task.delay(0.01, print, 'later')";
    run(source).exits(1).has("error: side").has("later");
}

#[test]
fn a_script_that_can_never_finish_fails() {
    run("print('begun')\ncoroutine.yield()").exits(1).has("nothing is left that could wake it").has("main.luau:2");
}

#[test]
fn exit_ends_the_script_at_once() {
    let exit = |code| run(&format!("pcall(require('@lune/process').exit, {code}) print('after')")).lacks("after");
    exit("nil").exits(0);
    exit("7").exits(7);
    exit("256").exits(1);
    exit("0.5").exits(1);
    exit("0 / 0").exits(1);
}

#[test]
fn time_is_real_and_a_cancelled_thread_is_not_waited_for() {
    run(r#"
        local task = require("@lune/task")
        local started = os.clock()
        assert(task.wait(0.05) >= 0.05 and os.clock() - started >= 0.05)
        task.cancel(task.delay(1e6, error))
        coroutine.close(task.spawn(task.wait, 1e6))
        local function chain(left)
            if left == 0 then print("chained") else task.defer(chain, left - 1) end
        end
        chain(500)
    "#)
    .exits(0)
    .has("chained");
}

#[test]
fn a_script_starts_as_under_lune() {
    let source = r#"
        assert(game == nil and workspace == nil and Instance == nil and task == nil and shared == nil)
        assert(next(_G) == nil and _VERSION:match("^Lune %d+%.%d+%.%d+%+%d+$"))
        Shared = "seen"
        assert(require("./quiet") == true and Answer == "seen")
        local weak = setmetatable({ {} }, { __mode = "v" })
        collectgarbage("collect")
        assert(weak[1] == nil and collectgarbage("count") > 0)
        assert(require("@lune/fs").isFile(debug.info(1, "s") .. ".luau"))
    "#;
    let project = Project::empty().file("a.luau", source).file("quiet.luau", "Answer = Shared");
    assert_eq!(project.run_in("", &["run", "a"]).exits(0).text, "");
}

#[test]
fn print_lays_out_tables() {
    let run = run("local t = { 'a\\n', { k = true } } t[2].up = t print(1.5, 'x', t, { [2] = print, ['a b'] = {} })");
    let expected = "1.5 x {\n    \"a\\n\",\n    {\n        k = true,\n        up = { recursive },\n    },\n} {\n    \
        [2] = <function>,\n    [\"a b\"] = { },\n}\n";
    assert_eq!(run.exits(0).text, expected);
}

#[test]
fn a_missing_library_is_named() {
    run("require('@lune/ffi')").exits(1).has("there is no library @lune/ffi");
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_may_use_every_core() {
    let cores = std::process::Command::new("nproc").output().unwrap().stdout;
    let run = run("require('@lune/stdio').write(require('@lune/process').exec('nproc').stdout)");
    assert_eq!(run.exits(0).text.as_bytes(), cores);
}
