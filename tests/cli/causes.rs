//! The report leads with the cause, and says nothing that would lead away from it.

use crate::boot::{game, spec};
use crate::support::Project;

#[test]
fn an_error_that_many_files_share_is_printed_once_and_first() {
    let project = Project::game()
        .file("src/A.spec.luau", "return { unrelated = function() error('wrong sum') end }")
        .file("src/Shared.luau", "local x = = 1");
    let uses = "local shared = require(script.Parent.Shared) return { ok = function() end }";
    let project = (1..=12).fold(project, |project, number| project.file(format!("src/B{number:02}.spec.luau"), uses));
    for formatter in ["default", "agent"] {
        let run = project.test(&["--formatters", formatter]).ends(1, "FAILED  0 passed, 13 failed");
        let run = run.has("B10.spec").lacks("B11.spec").has("and 2 more");
        assert_eq!(run.text.matches("Expected identifier").count(), 1, "{}", run.text);
        assert!(run.text.find("Expected identifier") < run.text.find("wrong sum"), "{}", run.text);
    }
    project.test(&["-v"]).has("12 files have the same error").has("B12.spec");
    let run = project.test(&["src/A.spec.luau", "src/B01.spec.luau"]).has("wrong sum");
    assert!(run.text.find("Expected identifier") < run.text.find("wrong sum"), "{}", run.text);
}

#[test]
fn a_warning_that_many_files_share_is_printed_once() {
    let project = game().file("server/Main.server.luau", "error('bo' .. 'om')").settings("tolerate = ['server']");
    let run = project.file("tests/e2e/ASpec.luau", spec("")).file("tests/e2e/BSpec.luau", spec("")).test(&[]).passes(2);
    assert_eq!(run.has("tests/e2e/ASpec.luau").has("tests/e2e/BSpec.luau").text.matches("boom").count(), 1);
}

#[test]
fn only_a_test_that_waited_is_told_that_it_may_pass_in_roblox() {
    const HINT: &str = "may pass in Roblox";
    let listens = "Instance.new('Sound').Loaded:Connect(print)";
    Project::with_test(&format!("{listens} error('no')")).test(&[]).fails_with("no").lacks(HINT);
    Project::with_test(&format!("{listens} task.wait() error('no')")).test(&[]).fails_with(HINT);

    let input = "game:GetService('UserInputService').InputBegan:Connect(print)";
    let run = |body: &str, script: &str| {
        game().file("client/Main.client.luau", script).file("tests/e2e/ASpec.luau", spec(body)).test(&[])
    };
    let hangs = "Instance.new('BindableEvent').Event:Wait()";
    run("task.wait(1) error('no')", listens).fails_with("no").lacks(HINT);
    run(hangs, input).fails_with("waiting").lacks(HINT);
    run(hangs, listens).fails_with(HINT);
}

#[test]
fn a_name_filter_prints_nothing_about_specs_that_it_did_not_select() {
    let project = game()
        .file("server/Main.server.luau", "error('boom')")
        .file("tests/e2e/OtherSpec.luau", spec(""))
        .file("shared/Noisy.spec.luau", "print('loud') task.spawn(error, 'loud') return function() it('x', print) end")
        .file("shared/Coins.spec.luau", "return { ['adds coins'] = function() end }");
    for filter in [&["adds coins", "-v"][..], &["-t", "adds coins", "-v"]] {
        project.test(filter).passes(1).lacks("Other").lacks("Noisy").lacks("boom");
    }
    let project = project.file("shared/Noisy.spec.luau", "error('loud')");
    project.test(&["adds coins"]).exits(1).has("may hold a test that the filter selects");
}

#[test]
fn teamcity_obeys_nothing_in_a_message() {
    let project = Project::with_test("error(\"##teamcity[buildStatus status='SUCCESS']\")");
    project.test(&[]).fails_with("buildStatus").lacks("##teamcity[");
}
