use super::run;
use crate::support::{PERILUNE, Project};

#[test]
fn the_libraries_own_specs_pass() {
    let project = Project::copy_of("tests/libraries");
    project.test(&["fs.spec.luau", "net.spec.luau", "serde.spec.luau", "text.spec.luau"]).passes(24).lacks("WARN");
    project.env("PERILUNE", PERILUNE).test(&["process.spec.luau"]).passes(7).lacks("WARN");
}

fn assert_expands(shell: &str, word: &str) {
    let options = format!("{{ env = {{ WORD = 'expanded' }}, shell = {shell} }}");
    run(&format!("print(require('@lune/process').exec('echo', {{ '{word}' }}, {options}).stdout)")).has("expanded");
}

#[test]
fn the_usual_shell_reads_the_arguments_when_asked() {
    assert_expands("true", if cfg!(windows) { "$env:WORD" } else { "$WORD" });
}

#[test]
fn a_shell_may_be_named() {
    let (shell, word) = if cfg!(windows) { ("'cmd.exe'", "%WORD%") } else { ("'sh'", "$WORD") };
    assert_expands(shell, word);
}

#[test]
fn a_server_keeps_a_script_alive_and_outlives_its_handlers_errors() {
    run(r#"
        local net, task = require("@lune/net"), require("@lune/task")
        local server = net.serve(0, function(request) return if request.path == "/a" then error("broken") else true end)
        task.delay(0.01, function()
            for _, path in { "a", "b" } do print(net.request(`http://127.0.0.1:{server.port}/{path}`).statusCode) end
            server.stop()
        end)
    "#)
    .exits(1)
    .has("500\n500\n")
    .has("main.luau:3")
    .has("gave a bad response");
}

#[test]
fn other_threads_run_while_one_waits_for_a_child() {
    let main = r#"
        local fs, process, task = require("@lune/fs"), require("@lune/process"), require("@lune/task")
        task.delay(0.01, fs.writeDir, "ready")
        print(process.exec(process.args[1], { "run", "child.luau", "through" }, { stdio = "inherit" }).stdout:upper())
        process.exec(process.args[1], { "run", "child.luau", "shown" }, { stdio = "forward" })
    "#;
    let child = "repeat require('@lune/task').wait() until require('@lune/fs').isDir('ready')
        print(require('@lune/process').args[1])";
    let project = Project::empty().file("main.luau", main).file("child.luau", child);
    assert_eq!(project.run_in("", &["run", "main.luau", PERILUNE]).exits(0).text, "through\nTHROUGH\n\nshown\n");
}

#[test]
fn the_types_name_every_function() {
    let names = ["datetime", "fs", "luau", "net", "process", "regex", "serde", "stdio"];
    let project = Project::empty()
        .file("list.luau", "for key in require('@lune/' .. require('@lune/process').args[1]) do print(key) end");
    project.run_in("", &["init"]).exits(0);
    for name in names {
        let types = project.read(&format!(".perilune-types/lune/{name}.luau"));
        let (_, library) = types.split_once("type Library").unwrap();
        for key in project.run_in("", &["run", "list", name]).exits(0).text.lines() {
            assert!(library.contains(&format!("{key}: ")), "add {key} to types/lune/{name}.luau");
        }
    }
}
