//! Both lanes give the simulator's verdicts.

use super::{CLIENT_SPEC, Computer, together};
use crate::every_dialect::{self, SNAPSHOTS, SUMMARY, assert_agreement};
use crate::real_jest::{OWN_FRAMEWORKS_SUMMARY, with_own_frameworks};
use crate::support::{Project, Run};

const IN_STUDIO: &str = "game:GetService('RunService'):IsStudio()";
const RUNS: &str = r#"{ "properties": { "RunContext": "Server" } }"#;

/// `check` is also given the lane's name.
fn in_each_lane(project: impl Fn() -> Project + Sync, args: &[&str], check: impl Fn(&Computer, Run, &str) + Sync) {
    together(&["studio-cli", "studio"], |&lane| {
        let computer = Computer::new(project(), "");
        if lane == "studio" {
            computer.install_plugin();
            let _open = computer.open("Obby");
            check(&computer, computer.attached(args), lane);
        } else {
            check(&computer, computer.launched(args), lane);
        }
    });
}

fn agree(project: impl Fn() -> Project + Sync, summary: &str) {
    let simulated = project().test(&["--backend", "sim", "-v"]).ends(1, summary);
    in_each_lane(project, &["-v"], |_, run, lane| assert_agreement(&simulated, &run.ends(1, summary), lane));
}

/// With a Script that runs in that context.
fn with_script(project: Project, name: &str, context: &str, source: &str) -> Project {
    let model = serde_json::json!({ "className": "Script", "properties": { "RunContext": context, "Source": source } });
    project.file(format!("src/{name}.model.json"), model.to_string())
}

#[test]
fn every_dialect_agrees_with_the_simulator() {
    agree(every_dialect::project, SUMMARY);
}

#[test]
fn a_projects_own_frameworks_agree() {
    agree(with_own_frameworks, OWN_FRAMEWORKS_SUMMARY);
}

#[test]
fn only_e2e_specs_have_scripts_and_a_player() {
    let client = "return { sees = function() assert(game.Players.LocalPlayer and workspace:WaitForChild('Booted')) end,
        breaks = function() error('on the client') end }";
    let server =
        "return { joined = function() assert(game.Players:GetPlayers()[1].Character.Parent and workspace.Booted) end }";
    let project = || {
        let project = Project::with_test("assert(not workspace:FindFirstChild('Booted'))");
        let project = project.file(CLIENT_SPEC, client).file("tests/e2e/server/JoinedSpec.luau", server);
        with_script(project, "Boot", "Server", "Instance.new('Folder', workspace).Name = 'Booted'")
    };
    in_each_lane(project, &[], |computer, run, _| {
        run.ends(1, "FAILED  3 passed, 1 failed").has("on the client").has("SeenSpec.luau:2");
        assert_eq!((computer.count("playtest with no player"), computer.count("playtest with a player")), (1, 1));
    });
}

#[test]
fn a_report_too_large_for_one_post_or_five_hundred_comes_back_whole() {
    let body = "it('large', function() expect(string.rep('é二', 300000)).toMatchSnapshot() end)
        for number = 1, 600 do it(`small {number}`, function() end) end";
    in_each_lane(
        || Project::with_jest().jest_spec("src/jest.spec.luau", body),
        &[],
        |computer, run, _| {
            run.passes(601);
            assert!(computer.project.read(SNAPSHOTS).contains(&"é二".repeat(300_000)));
            assert_eq!(computer.count("posted"), 0);
        },
    );
}

#[test]
fn a_cut_print_changes_no_verdict() {
    let project =
        || Project::with_test("print('start' .. string.rep('é', 60000) .. 'tail' .. 'end') error('after it')");
    in_each_lane(project, &[], |_, run, _| _ = run.fails_with("after it").has("starté").lacks("tailend"));
}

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

fn escalating(computer: &Computer) -> Run {
    computer.run(&["test", "-v", "--studio-path", &computer.path("studio")])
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
            escalating(&computer).exits(1).has("the handler broke").has("for this test or an earlier").lacks("cached");
        }
    });
}

#[test]
fn an_error_that_is_known_to_be_no_handlers_is_a_warning() {
    let (go, there) = ("workspace:GetAttributeChangedSignal('Go')", format!("assert(not {IN_STUDIO}, 'aside')"));
    let game = |body: &str| with_handlers("server", &format!("workspace:SetAttribute('Go', 1) {body}"));
    let with_other = |source: &str| game("").file("src/Other.server.luau", source).file("src/Other.meta.json", RUNS);
    let listens = format!("{go}:Connect(function()\n{there}\nend)");
    let projects: [&(dyn Fn() -> Project + Sync); 4] = [
        &|| with_other(&format!("{go}:Connect(function() error('aside') end)")),
        &|| with_other(&format!("local function f()\n{there}\nend\n{go}:Wait()\nf()")),
        &|| game(&format!("task.spawn(function() task.delay(0.1, function() {there} end) end)")),
        &|| with_other(&listens).settings("tolerate = ['src/Other.server.luau']"),
    ];
    together(&projects, |project| _ = Computer::new(project(), "").launched(&[]).passes(2).has("WARN").has("aside"));
    let run = Computer::new(with_other(&listens), "").launched(&[]).ends(1, "FAILED  1 passed, 1 failed");
    run.has("tolerate = [\"src/Other.server.luau\"]");
}

#[test]
fn a_warning_in_the_simulator_excuses_no_handler_with_the_same_message() {
    let project = with_handlers("client", "remotes.breaksThere:FireServer()");
    let same = "task.spawn(function() error('the handler broke', 0) end)";
    Computer::new(with_script(project, "Same", "Server", same), "").launched(&[]).ends(1, "FAILED  1 passed, 1 failed");
}

#[test]
fn a_spec_that_is_sent_to_studio_by_a_setting_is_not_simulated() {
    let only_there = format!("return {{ test = function() if not {IN_STUDIO} then while true do end end end }}");
    together(&["fallback = false", "pin.engine = ['tests/e2e']"], |setting| {
        let project = Project::game().file("tests/e2e/server/ASpec.luau", &only_there);
        let computer = Computer::new(project.settings(&format!("{setting}\ntest-timeout = 3600")), "");
        escalating(&computer).passes(1).has("[studio-cli]");
        escalating(&computer).passes(1).has("[studio-cli, cached]");
    });
}
