//! Threads that outlive the test that started them.

use crate::gaps::GAP;
use crate::support::Project;

const SPIN: &str = "function() while true do end end";
const TIMED_OUT: &str = "a thread that it left running timed out after 0.3 seconds";

fn with_tests(first: &str, second: &str) -> Project {
    let spec = format!("return {{ first = function()\n{first}\nend, second = function()\n{second}\nend }}");
    Project::game().file("src/a.spec.luau", spec)
}

#[test]
fn a_thread_that_never_ends_fails_the_test_that_started_it() {
    let fire = format!("local event = Instance.new('BindableEvent') event.Event:Connect({SPIN}) event:Fire()");
    for body in [format!("task.defer({SPIN}) task.defer(print)"), format!("task.delay(1, {SPIN})"), fire] {
        with_tests(&body, "")
            .test(&["--test-timeout", "0.3", "--signal-behavior", "deferred"])
            .ends(1, "FAILED  1 passed, 1 failed")
            .has("› first")
            .has(TIMED_OUT)
            .has("src/a.spec.luau:2");
    }
    let timeout = ["--test-timeout", "0.3"];
    with_tests(&format!("task.defer({SPIN})"), "task.wait()").test(&timeout).has("› first").has(TIMED_OUT);
    let testez = format!("return function() it('a', function() task.defer({SPIN}) end) end");
    Project::game().file("src/a.spec.luau", testez).test(&timeout).fails_with(TIMED_OUT);
}

#[test]
fn a_late_error_or_gap_counts_whether_or_not_a_later_test_waits() {
    let project = with_tests("task.delay(0.1, error, 'late')", "task.wait(1)");
    project.test(&[]).ends(1, "FAILED  1 passed, 1 failed").has("late");
    project.test(&["first"]).fails_with("late");
    with_tests(&format!("task.delay(4, function() {GAP} end)"), "")
        .test(&[])
        .ends(4, "INCOMPLETE  1 passed, 0 failed, 1 not run")
        .has("› first");
}

#[test]
fn the_world_runs_on_only_briefly_and_in_every_dialect() {
    Project::with_test("task.spawn(function() while task.wait() do end end) task.delay(6, error)").test(&[]).passes(1);
    let frames = "game:GetService('RunService').Heartbeat:Connect(function() error('in a frame') end)";
    Project::with_test(frames).test(&[]).fails_with("in a frame");
    let testez = "return function() it('a', function() task.delay(1, error, 'late') end) end";
    let project = Project::game().file("src/a.spec.luau", testez);
    project.test(&[]).passes(1).has("WARN").has("late");
    project.settings("background-errors = 'fail'").test(&[]).fails_with("late");
}
