//! Fresh worlds, workers, seeds, time limits and setup files.

use crate::support::Project;

const MEDDLER: &str = r#"return { a = function()
    local state = require(script.Parent.State)
    assert(not state.used and not _G.used and not shared.used and not workspace:FindFirstChild("Left"))
    assert(workspace.Gravity > 196 and time() < 1 and leaked == nil)
    state.used, _G.used, shared.used, leaked = true, true, true, true
    Instance.new("Folder", workspace).Name = "Left"
    workspace.Gravity = 0
    assert(not pcall(function() math.pi = 3 end) and not pcall(function() require("@perilune").expect = nil end))
    task.wait(10)
    print(math.random(1e9), Random.new():NextNumber(), game.HttpService:GenerateGUID(), os.time())
end }"#;

#[test]
fn nothing_carries_between_files_and_the_report_ignores_the_worker_count() {
    let project =
        (0..8).fold(Project::game(), |project, number| project.file(format!("src/{number}.spec.luau"), MEDDLER));
    let project = project.file("src/State.luau", "return {}").settings("start-time = 1700000000");
    let report =
        |args: &[&str]| project.test(&[args, &["-v"]].concat()).passes(8).has("1700000010").untimed().to_owned();
    assert_eq!(report(&["--workers", "1"]), report(&["--workers", "4"]));
    assert_ne!(report(&["--seed", "1"]), report(&["--seed", "2"]));
}

#[test]
fn a_busy_loop_times_out_even_under_pcall_and_the_next_test_runs() {
    let spec = "return { a = function()\nwhile true do pcall(function() while true do end end) end\nend, b = print }";
    Project::game()
        .file("src/a.spec.luau", spec)
        .test(&["--test-timeout", "0.5"])
        .ends(1, "FAILED  1 passed, 1 failed")
        .has("timed out after 0.5 seconds")
        .has("src/a.spec.luau:2");
}

#[test]
fn a_wait_that_nothing_can_end_fails_at_once_and_is_named() {
    Project::with_test("workspace:WaitForChild('Door')")
        .test(&[])
        .fails_with(r#"waiting for Workspace:WaitForChild("Door")"#);
    Project::with_test("workspace.ChildAdded:Wait()")
        .test(&[])
        .fails_with("Workspace.ChildAdded to fire")
        .has("a.spec.luau:2");
    Project::with_test("coroutine.yield()").test(&[]).fails_with("nothing is left that could wake it");
    Project::with_test("require('./Stuck')")
        .file("src/Stuck.luau", "return game:WaitForChild('Nope')")
        .test(&[])
        .fails_with("src/Stuck.luau:1");
}

#[test]
fn waiting_has_a_virtual_limit() {
    Project::with_test("while true do task.wait() end").test(&[]).fails_with("after 600 simulated seconds");
    Project::with_test("task.wait(3600)").settings("wait-timeout = 4000").test(&[]).passes(1);
}

#[test]
fn a_test_whose_thread_is_cancelled_does_not_pass() {
    Project::with_test("task.defer(task.cancel, coroutine.running()) task.wait(1)").test(&[]).fails_with("cancelled");
}

#[test]
fn setup_files_run_first_in_every_world() {
    let spec = "assert(require(script.Parent.Config).isStrict) return { a = print }";
    let project = Project::game()
        .file("src/Config.luau", "return {}")
        .file("src/a.spec.luau", spec)
        .file("src/b.spec.luau", spec)
        .settings("setup-files = ['setup.luau']")
        .file("setup.luau", "require(game.ReplicatedStorage.Shared.Config).isStrict = true");
    project.test(&[]).passes(2);
    project
        .file("setup.luau", "\nerror('bad setup')")
        .test(&[])
        .ends(1, "FAILED  0 passed, 2 failed")
        .has("setup.luau:2");
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let project = Project::with_test("error('x')").settings("seed = 1");
    project.test(&[]).has("--seed 1");
    let project = project.env("PERILUNE_SEED", "2");
    project.test(&[]).has("--seed 2");
    project.test(&["--seed", "3"]).has("--seed 3");
}
