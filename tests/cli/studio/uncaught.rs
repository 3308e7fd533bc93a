//! Errors that nothing catches in a playtest.

use super::verdicts::{agree, with_script};
use super::{Computer, IN_STUDIO, escalating, together};
use crate::support::Project;

const RUNS: &str = r#"{ "properties": { "RunContext": "Server" } }"#;

/// A game whose handlers, on both sides, call the function of `Handlers` that they are sent the name of.
fn with_handlers(side: &str, body: &str) -> Project {
    let handlers = format!(
        "local Handlers = {{}}
        function Handlers.breaks() error('the handler broke') end
        function Handlers.breaksLate() task.wait(1) error('the handler broke') end
        function Handlers.breaksThere() assert(not {IN_STUDIO}, 'the handler broke') end
        function Handlers.breaksThereLate() task.wait(3) Handlers.breaksThere() end
        return Handlers"
    );
    let mut project = Project::with_jest().file("src/Handlers.luau", handlers);
    let names = ["breaks", "breaksLate", "breaksThere", "breaksThereLate"];
    for name in names {
        project = project.file(format!("src/{name}.model.json"), r#"{ "className": "RemoteEvent" }"#);
    }
    for context in ["Server", "Client"] {
        // No source names the event, as in a networking library that picks it by side.
        let connect = |name| format!("script.Parent.{name}['On' .. '{context}Event']:Connect(Handlers['{name}'])\n");
        let lines = names.map(connect).concat();
        let source = format!("local Handlers = require(script.Parent.Handlers)\n{lines}");
        project = with_script(project, context, context, &source);
    }
    let tests = format!(
        "it('fires', function() local remotes = game.ReplicatedStorage.Shared {body} end) it('rests', function() task.wait(2) end)"
    );
    project.jest_spec(&format!("tests/e2e/{side}/ASpec.luau"), &tests)
}

#[test]
fn an_error_in_a_remotes_handler_fails_the_test_that_fired_it() {
    let cases = [
        ("client", "remotes.breaks:FireServer()"),
        ("server", "remotes.breaks:FireAllClients()"),
        ("client", "remotes.breaksLate:FireServer()"),
        ("client", "remotes.breaksThere:FireServer()"),
        ("server", "remotes.breaksThere:FireAllClients()"),
    ];
    together(&cases, |(side, body)| {
        let computer = Computer::new(with_handlers(side, body).settings("fallback = false"), "");
        for _ in 0..2 {
            let run = escalating(&computer).ends(1, "FAILED  1 passed, 1 failed").has("the handler broke");
            assert!(
                run.text.lines().any(|it| it.starts_with("  FAIL") && it.contains("fires [studio-cli]")),
                "{}",
                run.text
            );
        }
    });
    agree(|| with_handlers(cases[0].0, cases[0].1), "FAILED  1 passed, 1 failed");
}

#[test]
fn an_error_in_a_handler_as_the_game_starts_fails_the_file() {
    let project = || with_script(with_handlers("server", ""), "Eager", "Client", "script.Parent.breaks:FireServer()");
    project().test(&["--backend", "sim"]).ends(1, "FAILED  2 passed, 1 failed");
    Computer::new(project(), "").launched(&[]).ends(1, "FAILED  2 passed, 1 failed").has("the handler broke");
}

#[test]
fn a_handler_that_breaks_only_there_fails_the_run_whenever_it_does() {
    let late = || with_handlers("client", "remotes.breaksThereLate:FireServer()").settings("fallback = false");
    let projects: [&(dyn Fn() -> Project + Sync); 3] = [
        &late,
        &|| late().jest_spec("tests/e2e/client/BSpec.luau", "it('waits', function() task.wait(2) end)"),
        &|| {
            let game = with_handlers("server", "").settings("fallback = false");
            with_script(game, "Eager", "Client", "script.Parent.breaksThere:FireServer()")
        },
    ];
    together(&projects, |project| {
        let computer = Computer::new(project(), "");
        for _ in 0..2 {
            escalating(&computer)
                .exits(1)
                .has("the handler broke")
                .has("may have been an earlier test")
                .lacks("cached");
        }
    });
}

#[test]
fn an_error_that_only_studio_raises_fails_unless_it_is_a_tests_own_or_tolerated() {
    let (go, there) = ("workspace:GetAttributeChangedSignal('Go')", format!("assert(not {IN_STUDIO}, 'aside')"));
    let game = |body: &str| with_handlers("server", &format!("workspace:SetAttribute('Go', 1) {body}"));
    let with_other = |source: &str| game("").file("src/Other.server.luau", source).file("src/Other.meta.json", RUNS);
    let listens = format!("{go}:Connect(function()\n{there}\nend)");
    let warning: [&(dyn Fn() -> Project + Sync); 2] =
        [&|| game(&format!("task.spawn(function() task.delay(0.1, function() {there} end) end)")), &|| {
            with_other(&listens).settings("tolerate = ['src/Other.server.luau']")
        }];
    together(&warning, |project| _ = Computer::new(project(), "").launched(&[]).passes(2).has("WARN").has("aside"));
    together(&[listens.clone(), format!("{go}:Wait()\n{there}")], |source| {
        let run = Computer::new(with_other(source), "").launched(&[]).ends(1, "FAILED  1 passed, 1 failed");
        run.has("tolerate = [\"src/Other.server.luau\"]");
    });
}

#[test]
fn a_late_assertion_that_fails_only_in_studio_fails_its_test() {
    let body = format!("task.delay(3, function() expect({IN_STUDIO}).toBe(false) end) task.delay(60, function() end)");
    let run = Computer::new(with_handlers("server", &body), "").launched(&[]).ends(1, "FAILED  1 passed, 1 failed");
    run.has("› fires").has("Expected: false").has("was still waiting when the file ended");
}

#[test]
fn a_warning_in_the_simulator_excuses_no_handler_with_the_same_message() {
    let project = with_handlers("client", "remotes.breaksThere:FireServer()").settings("tolerate = ['src/Same.*']");
    let same = "task.spawn(function() error('the handler broke', 0) end)";
    Computer::new(with_script(project, "Same", "Server", same), "").launched(&[]).ends(1, "FAILED  1 passed, 1 failed");
}

/// With a LocalScript that every player is given a copy of.
fn with_local_script(project: Project, source: &str) -> Project {
    let mut tree: serde_json::Value = serde_json::from_str(&project.read("default.project.json")).unwrap();
    tree["tree"]["StarterPlayer"] = serde_json::json!({ "StarterPlayerScripts": { "$path": "client" } });
    project.file("default.project.json", tree.to_string()).file("client/Handlers.client.luau", source)
}

#[test]
fn what_the_simulator_warns_of_is_a_warning_however_studio_words_it() {
    let (game, aside) = (|| with_handlers("server", ""), "task.spawn(function()\nerror('aside')\nend)");
    let projects: [&(dyn Fn() -> Project + Sync); 5] = [
        &|| with_local_script(game(), aside),
        &|| {
            let copies = "local copy = script.Parent.Trap:Clone() copy.Parent = workspace copy.Enabled = true";
            let trap = game().file("src/Trap.server.luau", aside);
            with_script(
                trap.file("src/Trap.meta.json", r#"{ "properties": { "Disabled": true } }"#),
                "Lay",
                "Server",
                copies,
            )
        },
        &|| {
            let loads = "task.wait()\nfor _, module in script.Parent.Mods:GetChildren() do\nrequire(module)\nend";
            with_script(game().file("src/Mods/Broken.luau", "error('aside')"), "Loader", "Server", loads)
        },
        &|| with_handlers("server", "game:GetService('TestService'):Error('aside')"),
        &|| {
            let later = format!(
                "workspace.AttributeChanged:Connect(function() task.wait({IN_STUDIO} and 3 or 1) error('aside') end)"
            );
            let game =
                with_script(with_handlers("server", "workspace:SetAttribute('Go', 1)"), "Later", "Server", &later);
            game.jest_spec("tests/e2e/server/BSpec.luau", "it('waits', function() task.wait(2) end)")
        },
    ];
    let tolerate = "tolerate = ['client', 'src/Trap.*', 'src/Mods', 'src/Later.*']";
    together(&projects, |project| {
        let computer = Computer::new(project().settings(&format!("fallback = false\n{tolerate}")), "");
        computer.run(&["test", "--backend", "sim"]).exits(0).has("aside");
        escalating(&computer).exits(0).has("[studio-cli]").has("WARN").has("aside");
    });
}

#[test]
fn any_script_can_be_tolerated() {
    let breaks = format!("task.spawn(function()\nassert(not {IN_STUDIO}, 'aside')\nend)");
    let renames = "local copy = script.Parent.Trap:Clone() copy.Name = 'Other' copy.Parent = workspace";
    together(&["client/Handlers.client.luau", "Workspace.Other"], |&name| {
        let game = with_handlers("server", "");
        let project = match name {
            "Workspace.Other" => with_script(game.file("src/Trap.server.luau", &breaks), "Lay", "Server", renames),
            _ => with_local_script(game, &breaks),
        };
        let (computer, line) = (Computer::new(project, ""), format!("tolerate = [{name:?}]"));
        computer.launched(&[]).exits(1).has(&line);
        Computer::new(computer.project.settings(&line), "").launched(&[]).passes(2).has("aside");
    });
}

#[test]
fn a_late_error_counts_although_it_lands_in_a_step_that_does_not() {
    let steers = "return function() require('@perilune').network.join() end";
    let bodies = ["steer() it('stays', function() end)", "it('stays', function() steer() end)"];
    together(&bodies, |body| {
        let game = with_handlers("client", "remotes.breaksThereLate:FireServer()").file("tests/steer.luau", steers);
        let game =
            game.jest_spec("tests/e2e/client/BSpec.luau", &format!("local steer = require('../../steer') {body}"));
        escalating(&Computer::new(game.settings("fallback = false"), "")).exits(1).has("the handler broke");
    });
}

#[test]
fn a_retry_excuses_no_handler() {
    let body = "jest.retryTimes(1) local tries = 0 it('fires', function()
        tries += 1 if tries == 1 then game.ReplicatedStorage.Shared.breaks:FireServer() task.wait(0.5) error('again') end
    end)";
    let project = || with_handlers("client", "").jest_spec("tests/e2e/client/ASpec.luau", body);
    project().test(&["--backend", "sim"]).fails_with("the handler broke");
    Computer::new(project(), "").launched(&[]).fails_with("the handler broke");
}

#[test]
fn no_frame_between_the_games_start_and_the_first_test_goes_unheard() {
    let source = format!(
        "local frame = 0 game:GetService('RunService').Heartbeat:Connect(function()
            frame += 1 assert(not {IN_STUDIO} or frame > 40, `frame {{frame}} broke`)
        end)"
    );
    together(&[("server", "Client"), ("client", "Server"), ("client", "Client")], |(side, context)| {
        let project = with_script(with_handlers(side, ""), "Frames", context, &source);
        let run = Computer::new(project, "").launched(&["--formatters", "json"]).exits(1);
        (2..=40).fold(run, |run, frame| run.has(&format!("frame {frame} broke")));
    });
}

#[test]
fn a_client_is_heard_from_the_moment_that_it_joins() {
    let breaks = "task.spawn(require(script.Parent.Handlers).breaksThere)";
    let project = with_script(with_handlers("server", ""), "Early", "Client", breaks);
    Computer::new(project, "").launched(&[]).exits(1).has("the handler broke");
}
