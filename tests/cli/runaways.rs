//! Code that never stops fails its own test, on its own line, and the next file still runs.

use crate::support::{Project, Run};

const SHORT_TIME: &str = "test-timeout = 0.3\nfile-timeout = 600";
const LITTLE_MEMORY: &str = "memory-limit = 32\ntest-timeout = 600";
const OUT_OF_MEMORY: &str = "ran out of the file's 32 MB of memory (memory-limit)";

fn run(project: Project, settings: &str) -> Run {
    let project = project.file("src/b.spec.luau", "return { b = function() end }").settings(settings);
    let attempt = || project.run_after("ulimit -v 4000000", &["test", "--workers", "1", "--junit", "junit.xml"]);
    for _ in 0..4 {
        let run = attempt();
        if !neighbour_stalled(&project) {
            return run;
        }
    }
    attempt()
}

/// Whether the healthy file failed after it had really used up a short limit, as it can on a busy machine. One that
/// was stopped any sooner was stopped by a fault of ours, and gets no second try.
fn neighbour_stalled(project: &Project) -> bool {
    let report = std::fs::read_to_string(project.path("junit.xml")).unwrap_or_default();
    let failed =
        regex::Regex::new(r#"file="src/b.spec.luau".* time="([\d.]+)">\s*<failure message="timed out"#).unwrap();
    failed.captures(&report).is_some_and(|found| found[1].parse::<f64>().unwrap() >= 0.3)
}

#[track_caller]
fn contained(body: &str, settings: &str, reason: &str) -> Run {
    run(Project::with_test(body), settings).ends(1, "FAILED  1 passed, 1 failed").has(reason).has("src/a.spec.luau:2")
}

#[test]
fn endless_work_times_out() {
    for body in [
        "local function spin() while true do end end while true do xpcall(spin, spin) end",
        "string.find(string.rep('a', 100), string.rep('a*', 30) .. 'b')",
        "while true do print('x') end",
    ] {
        contained(body, SHORT_TIME, "timed out after 0.3 seconds");
    }
}

#[test]
fn endless_recursion_overflows() {
    contained("local function f() return 1 + f() end f()", "", "stack overflow");
    contained("print(setmetatable({}, { __index = function(t, k) return t[k] end }).x)", "", "stack overflow");
}

#[test]
fn memory_is_limited_wherever_it_is_held() {
    for body in [
        "while true do pcall(function() _G.kept = { _G.kept } end) end",
        "while true do Instance.new('Folder', workspace) end",
        "while true do workspace.ChildAdded:Connect(print) end",
        "while true do task.delay(1e6, print) end",
        "local text = string.rep('x', 1e5) while true do print(text) end",
        "local text = string.rep('x', 1e5) while true do Instance.new('StringValue', workspace).Value = text end",
    ] {
        contained(body, LITTLE_MEMORY, OUT_OF_MEMORY);
    }
    let sender = "return { a = function() local remote = Instance.new('RemoteEvent', game.ReplicatedStorage)
        while true do remote:FireAllClients(string.rep('x', 1e4)) end end }";
    run(Project::game().file("tests/e2e/a.spec.luau", sender), LITTLE_MEMORY)
        .ends(1, "FAILED  1 passed, 1 failed")
        .has(OUT_OF_MEMORY)
        .has("tests/e2e/a.spec.luau:2");
}

#[test]
fn storms_of_threads_and_signals_end() {
    for body in [
        "local function f() task.defer(f) task.defer(f) end f() task.wait()",
        "local function f() task.delay(0, f) task.delay(0, f) end f() task.wait(100)",
        "local function f() task.spawn(f) task.spawn(f) end f()",
        "local e = Instance.new('BindableEvent') e.Event:Connect(function() for _ = 1, 10 do e:Fire() end end) e:Fire()",
    ] {
        contained(body, LITTLE_MEMORY, OUT_OF_MEMORY);
    }
}

#[test]
fn garbage_does_not_use_up_the_memory_and_the_next_test_has_room() {
    let spec = "return {
        a = function() for _ = 1, 2000 do buffer.create(1e5) end end,
        b = function() while true do _G.kept = { _G.kept } end end,
        c = function() buffer.create(1e5) end }";
    run(Project::game().file("src/a.spec.luau", spec), LITTLE_MEMORY)
        .ends(1, "FAILED  3 passed, 1 failed")
        .has("a.spec › b")
        .has(OUT_OF_MEMORY);
    Project::with_test("").settings("memory-limit = 1").test(&[]).exits(64).has("32 megabytes or more");
}

#[test]
fn many_tests_that_keep_what_they_took_cannot_crash_their_file() {
    let spec = "local tests = {} for i = 1, 60 do
        tests[`t{i}`] = function() while true do _G.kept = { _G.kept, buffer.create(1e4) } end end end return tests";
    run(Project::game().file("src/a.spec.luau", spec), LITTLE_MEMORY)
        .ends(1, "FAILED  1 passed, 60 failed")
        .has(OUT_OF_MEMORY);
}

#[test]
fn a_report_keeps_only_so_much_of_a_flood() {
    let printed = "for _ = 1, 200 do print(string.rep('x', 1e5)) end error('no')";
    assert!(contained(printed, "", "[output past 4 MB is left out]").text.len() < 5 << 20);
    let raised = "for count = 1, 1000 do task.spawn(function() error(`again {count}`) end) end";
    let run = contained(raised, "", "errors past the first 100 are left out");
    assert_eq!(run.text.matches("with nothing to catch it").count(), 100);
}

#[test]
fn a_file_of_hanging_tests_has_a_limit_of_its_own() {
    let spec = "local tests = {} for i = 1, 50 do\ntests[`t{i}`] = function() while true do end end\nend return tests";
    run(Project::game().file("src/a.spec.luau", spec), "file-timeout = 2\ntest-timeout = 600")
        .ends(1, "FAILED  1 passed, 50 failed")
        .has("ran past the file's 2 seconds (file-timeout)")
        .has("src/a.spec.luau:2")
        .lacks("left running");
}

#[test]
fn an_error_value_may_be_cyclic_or_unprintable() {
    contained("local t = {} t.t = t error(t)", "", "[Circular]");
    let endless = "error(setmetatable({}, { __tostring = function() while true do end end }))";
    contained(endless, SHORT_TIME, "cannot be printed");
}

#[test]
fn a_tree_may_be_50_000_deep() {
    let body = "local leaf = workspace for _ = 1, 50000 do leaf = Instance.new('Folder', leaf) end
        local root = workspace.Folder
        assert(#root:Clone():GetDescendants() == 49999 and #leaf:GetFullName() > 50000)
        assert(not root:FindFirstChild('None', true))
        root:Destroy()
        assert(leaf.Parent == nil)";
    run(Project::with_test(body), "").passes(2);
}

#[test]
fn a_loop_is_stopped_wherever_a_spec_can_put_it() {
    const JEST: &str = "local J = require(game.ReplicatedStorage.Dev.JestGlobals)\n";
    for spec in [
        "\nLOOP",
        "require('./Endless')",
        "\nreturn { a = function() table.sort({ 1, 2 }, function() LOOP end) end }",
        "\nreturn { a = function() print(setmetatable({}, { __tostring = function() LOOP end })) end }",
        "\nreturn { a = function() require('@perilune').network.client(function() LOOP end) end }",
        "\nreturn function() describe('a', function() LOOP end) end",
        "\nreturn function() afterEach(function() LOOP end) it('a', function() end) end",
        &format!("{JEST}J.beforeEach(function() LOOP end) J.it('a', function() end)"),
        &format!("{JEST}J.it('a', function() J.expect(function() LOOP end).toThrow() end)"),
        "\nrequire('@lutest').test('a', function() LOOP end)",
        "\nrequire('@std/test').case('a', function() LOOP end)",
    ] {
        let project = Project::with_jest().file("src/Endless.luau", "\nwhile true do end");
        run(project.file("src/a.spec.luau", spec.replace("LOOP", "while true do end")), SHORT_TIME)
            .ends(1, "FAILED  1 passed, 1 failed")
            .has("timed out after 0.3 seconds")
            .has(if spec.contains("LOOP") { "src/a.spec.luau:2" } else { "src/Endless.luau:2" });
    }
}

#[test]
fn a_jest_config_that_never_ends_is_named_with_its_line() {
    let with = |source| Project::with_jest().jest_spec("src/a.spec.luau", "").file("src/jest.config.luau", source);
    run(with("\nwhile true do end"), SHORT_TIME).exits(64).has("it ran out of time, at").has("jest.config:2");
    let hoard = "\nwhile true do Instance.new('StringValue', workspace).Value = string.rep('x', 1e5) end";
    run(with(hoard), "").exits(64).has("it ran out of memory, at").has("jest.config:2");
}

#[test]
fn a_long_call_into_the_engine_stops_at_the_limit_and_names_its_line() {
    let doubled = "local t = {} for _ = 1, 60 do t = { t, t } end";
    for call in ["game.HttpService:JSONEncode(t)", "require('@lune/serde').encode('json', t)"] {
        contained(&format!("{doubled} {call}"), SHORT_TIME, "timed out after 0.3 seconds");
    }
    for body in [
        "print(table.unpack(table.create(2000, string.rep('x', 1e7))))",
        "table.concat(table.create(1e5, string.rep('x', 1e6)))",
        "local root = Instance.new('Folder') while true do root:Clone().Parent = root end",
    ] {
        contained(body, LITTLE_MEMORY, OUT_OF_MEMORY);
    }
}

/// A plain search is all in C, and this one would take hours.
const ENDLESS_CALL: &str = "string.find(string.rep('a', 2e7), string.rep('a', 1e7) .. 'b', 1, true)";

#[test]
fn a_call_that_never_returns_fails_its_file_and_a_new_worker_goes_on() {
    run(Project::with_test(ENDLESS_CALL), "test-timeout = 2")
        .ends(1, "FAILED  1 passed, 1 failed")
        .has("a.spec › test\" timed out after 2 seconds (--test-timeout), in one call that cannot be interrupted");
}

#[test]
fn a_call_that_takes_memory_without_end_fails_its_file() {
    // Each level of XML is indented further, which comes to gigabytes.
    let body = "local leaf = workspace for _ = 1, 30000 do leaf = Instance.new('Folder', leaf) end
        require('@lune/roblox').serializeModel({ workspace.Folder }, true)";
    run(Project::with_test(body), "memory-limit = 64\ntest-timeout = 600")
        .ends(1, "FAILED  1 passed, 1 failed")
        .has("ran out of the file's 64 MB of memory (memory-limit), in one call that cannot be interrupted");
}

#[test]
fn an_overflow_in_a_matcher_names_the_line_of_the_test() {
    let body =
        "local a, b = {}, {} for _ = 1, 1e5 do a, b = { a }, { b } end require('@perilune').expect(a).toEqual(b)";
    contained(body, "", "stack overflow");
}

#[test]
fn a_huge_message_is_cut() {
    let run = contained("error(string.rep('x\\n', 1e6))", "", "the message past its first 64 KB is left out");
    assert!(run.text.len() < 1 << 20);
}

#[test]
fn a_script_in_a_place_and_the_repl_keep_to_the_memory_limit() {
    let hoard = "for _ = 1, 2000 do Instance.new('StringValue', workspace).Value = string.rep('x', 1e5) end";
    let project = Project::game().file("main.luau", hoard).settings(LITTLE_MEMORY);
    project.run_in("", &["run", "--place", ".", "main.luau"]).exits(1).has(OUT_OF_MEMORY).has("main.luau:1");
    let entries = format!("{hoard}\nworkspace:ClearAllChildren()\n6 * 7\n");
    project.run_with_input(&["repl", "--place", "."], &entries).exits(0).has(OUT_OF_MEMORY).has("42");
}

#[test]
fn a_model_file_may_be_50_000_deep() {
    let [open, close] = ["<Item class=\"Folder\">", "</Item>"].map(|tag| tag.repeat(50_000));
    let model = format!("<roblox version=\"4\">{open}{close}</roblox>");
    let project = Project::with_test("assert(#script.Parent.Deep:GetDescendants() == 49999)");
    run(project.file("src/Deep.rbxmx", model), "").passes(2);
}
