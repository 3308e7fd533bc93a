//! A Studio that perilune launches, and each way in which it can go wrong.

use super::{Computer, is_running, on_a_client, passing, signal, together};
use crate::support::Project;

#[test]
fn harmless_faults_leave_the_verdict_right() {
    let faults = [
        "flood",
        "slow update",
        "orphans",
        "late arguments",
        "late client",
        "repeated frames",
        "once exit",
        "late output",
    ];
    together(&faults, |fault| _ = Computer::new(on_a_client(), fault).launched(&[]).passes(1));
}

#[test]
fn a_script_runs_there_as_the_server() {
    let project = Project::game().file("main.luau", "print('in Studio:', game:GetService('RunService'):IsStudio())");
    let computer = Computer::new(project, "");
    let flags = ["--backend", "studio-cli", "--studio-path", &computer.path("studio")];
    computer.run(&[&["run", "--place", "."], &flags[..], &["main.luau"]].concat()).exits(0).has("in Studio: true");
}

#[test]
fn other_faults_are_exit_3_with_their_cause() {
    let cases = [
        ("exit", "Studio closed before it had run anything"),
        ("unknown argument", "Studio closed before it had run anything"),
        ("only the echo", "Studio closed before it had run anything"),
        ("blank place", "Studio opened another place"),
        ("wrong secret", "Studio closed before it had run anything"),
        ("crash", "the connection to Studio closed"),
        ("drop", "the connection to Studio closed"),
        ("request limit", "the connection to Studio closed"),
        ("already running", "previous call to start play session"),
        ("Play refused", "Play cannot be started"),
        ("no arguments", "was not given its arguments"),
        ("no client", "no player joined"),
        ("client leaves", "the player left"),
        ("stopped", "the playtest was stopped"),
        ("missing frame", "is missing"),
        ("malformed frame", "malformed message"),
        ("wrong id", "the result of another run"),
        ("no reports", "no result"),
    ];
    for some in cases.chunks(6) {
        together(some, |(fault, cause)| {
            Computer::new(on_a_client(), fault).launched(&[]).exits(3).has(cause).lacks("FindFirstChild").lacks("PASS");
        });
    }
}

#[test]
fn every_wait_has_a_limit() {
    let never_yields = || Project::with_test("while game:GetService('RunService'):IsStudio() do end");
    let (late, unended) = ("had not started the playtest", "had not ended");
    let cases: [(fn() -> Project, _, _, _, _, _); 6] = [
        (passing, "hang", "boot-timeout = 2", 3, "Studio had not answered after 2s", 2),
        (passing, "Play dropped", "boot-timeout = 7", 3, late, 2),
        (passing, "once Play dropped", "boot-timeout = 12", 0, "1 passed", 2),
        (passing, "EndTest ignored", "file-timeout = 1", 3, unended, 1),
        (never_yields, "", "file-timeout = 0.3", 3, unended, 1),
        (passing, "lock never freed", "shutdown = 'normal'", 0, "1 passed", 1),
    ];
    together(&cases, |&(project, fault, setting, code, text, launches)| {
        let computer = Computer::new(project().settings(&format!("[studio]\n{setting}")), fault);
        computer.launched(&[]).exits(code).has(text);
        assert_eq!(computer.count("launched"), launches, "{fault}");
    });
}

#[test]
fn a_file_that_never_yields_is_named_and_the_others_keep_their_results() {
    let spec = |body| format!("return {{ test = function() {body} end }}");
    let spins = spec("while game:GetService('RunService'):IsStudio() do end");
    let project = passing().file("src/b.spec.luau", spins).file("src/c.spec.luau", spec("error('c')"));
    let computer = Computer::new(project.settings("[studio]\nfile-timeout = 5"), "");
    let run = computer.launched(&[]).ends(3, "INCOMPLETE  1 passed, 1 failed, 1 not run");
    run.has("the playtest of src/b.spec.luau had not ended after 5s");
    assert_eq!(computer.count("launched"), 3);
}

#[test]
fn what_a_playtest_has_no_time_for_goes_to_the_next() {
    let slow = "return { test = function() task.wait(20) end }";
    let paths = ["server/A", "server/B", "server/C", "client/D", "client/E"];
    let project = paths.iter().fold(Project::game(), |it, path| it.file(format!("tests/e2e/{path}Spec.luau"), slow));
    let computer = Computer::new(project.settings("[studio]\nfile-timeout = 30"), "");
    computer.launched(&[]).passes(5);
    assert_eq!((computer.count("launched"), computer.count("playtest with a player")), (1, 3));
}

#[test]
fn a_second_player_stays_in_the_simulator_since_multiplayer_is_refused() {
    let spec = "return { there = function() assert(game:GetService('RunService'):IsStudio()) end,
        here = function() require(game.ReplicatedStorage.Perilune).network.join() assert(#game.Players:GetPlayers() == 2) end }";
    let computer = Computer::new(Project::game().file("tests/e2e/server/ASpec.luau", spec), "");
    computer.launched(&["-v"]).passes(2).has("› there [studio-cli]").lacks("› here [studio-cli]");
    assert_eq!((computer.count("multiplayer"), computer.count("playtest with a player")), (0, 1));
}

#[test]
fn a_normal_shutdown_waits_for_the_lock_and_no_longer() {
    let computer = Computer::new(passing().settings("[studio]\nshutdown = 'normal'"), "linger");
    computer.launched(&[]).passes(1);
    assert_eq!(computer.count("freed the lock"), 1);
}

#[test]
fn studio_ends_however_and_whenever_perilune_does() {
    let phases = [("hang", "hanging"), ("Play dropped", "dialled"), ("EndTest ignored", "playtest with")];
    let cases: Vec<_> = phases.iter().flat_map(|phase| [(phase, "INT"), (phase, "KILL")]).collect();
    together(&cases, |&(&(fault, note), name)| {
        let computer = Computer::new(passing(), fault);
        let perilune = computer.start_launched(&[]);
        computer.await_note(note);
        signal(name, &perilune);
        let run = computer.finish(perilune).lacks("PASS");
        if name == "INT" {
            run.exits(2);
        }
    });

    let computer = Computer::new(passing().settings("[studio]\nshutdown = 'normal'"), "lock never freed");
    let perilune = computer.start_launched(&[]);
    computer.await_note("closing");
    signal("INT", &perilune);
    computer.finish(perilune).exits(2);
}

#[test]
fn the_users_own_studio_is_left_alone() {
    let computer = Computer::new(passing(), "orphans");
    computer.install_plugin();
    let open = computer.open("Mine");
    computer.launched(&[]).passes(1);
    assert!(is_running(&open.0.id().to_string()));
    assert_eq!(computer.count("playtest with"), 1);
}

#[test]
fn studio_never_sees_the_key() {
    let names = ["ROBLOX_OPEN_CLOUD_API_KEY", "PERILUNE_ROBLOX_OPEN_CLOUD_API_KEY"];
    Computer::new(names.iter().fold(passing(), |project, name| project.env(name, "the-key")), "")
        .launched(&[])
        .passes(1);
}

#[test]
fn http_is_off_unless_it_is_allowed() {
    let tree = r#"{ "name": "g", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "src" },
        "HttpService": { "$properties": { "HttpEnabled": true } } } }"#;
    together(&[false, true], |is_allowed| {
        let project =
            Project::with_test(&format!("assert(game:GetService('HttpService').HttpEnabled == {is_allowed})"));
        let project = project.file("default.project.json", tree).settings(&format!("allow-http = {is_allowed}"));
        Computer::new(project, "").launched(&[]).passes(1);
    });
}

#[test]
fn isolation_gives_each_file_a_fresh_data_model() {
    let spec = "return { alone = function()
        assert(not workspace:FindFirstChild('Left')) Instance.new('Folder', workspace).Name = 'Left' end }";
    together(&[("server", 1, 2), ("edit", 2, 0)], |&(model, launches, playtests)| {
        let project = Project::game().file("src/a.spec.luau", spec).file("src/b.spec.luau", spec);
        let computer = Computer::new(project.settings(&format!("[studio]\ndata-model = '{model}'")), "");
        computer.launched(&["--isolated"]).passes(2);
        assert_eq!((computer.count("launched"), computer.count("playtest with no player")), (launches, playtests));
    });
}

#[test]
fn a_studio_that_is_not_there_is_named() {
    let computer = Computer::new(passing(), "");
    computer.run(&["test", "--backend", "studio-cli", "--studio-path", "gone"]).exits(64).has("Studio is not at");
    if cfg!(target_os = "linux") {
        computer.run(&["test", "--backend", "studio-cli"]).has("Roblox Studio was not found").lacks("PASS");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_failure_escalates_to_vinegar_and_a_pass_opens_nothing() {
    let flatpak =
        super::fake::script().replace("exec", "[ \"$1 $2\" = 'run org.vinegarhq.Vinegar' ] || exit; shift 2; exec");
    let ways =
        [("vinegar", "data", super::fake::script()), ("flatpak", ".var/app/org.vinegarhq.Vinegar/data", flatpak)];
    together(&ways, |(program, data, script)| {
        let spec = "return { test = function() assert(game:GetService('RunService'):IsStudio()) end }";
        let computer = Computer::new(Project::with_test("").file("tests/e2e/server/StudioSpec.luau", spec), "");
        computer.add_program(program, script);
        computer.run(&["test"]).exits(1);

        let build = computer.path(&format!("{data}/vinegar/versions/version-1"));
        std::fs::create_dir_all(&build)
            .and_then(|()| std::fs::write(format!("{build}/RobloxStudioBeta.exe"), ""))
            .unwrap();
        computer.run(&["test", "unit"]).passes(1);
        assert_eq!(computer.count("launched"), 0);
        computer.run(&["test"]).passes(2).has("studio-cli");
        assert!(computer.log().contains(r"--localPlaceFile Z:\"));
        assert_eq!(computer.log().contains(r"Vinegar\cache\"), *program == "flatpak");
    });
}
