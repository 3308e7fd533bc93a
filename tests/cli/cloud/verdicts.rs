//! The harness gives the simulator's verdicts.

use super::stand_in::Cloud;
use super::{GAP, IN_ENGINE, NAMED, PLACE_UPLOAD};
use crate::support::{Project, Run};

/// Each verdict, and each line that places a failure, without the lane.
fn verdicts(run: &Run) -> Vec<String> {
    let is_verdict =
        |line: &&str| ["  PASS ", "  FAIL ", "  SKIP ", "  WARN "].iter().any(|start| line.starts_with(start));
    let lines = run
        .text
        .lines()
        .filter(|line| is_verdict(line) || line.trim_start().starts_with("src/") && !line.contains(" in "));
    lines.map(|line| line.split(" (").next().unwrap().replace(" [open-cloud]", "")).collect()
}

#[track_caller]
fn agree(project: Project, code: i32, summary: &str) -> Run {
    let cloud = Cloud::start();
    let project = cloud.set_up(project);
    let simulated = project.test(&["-v", "--backend", "sim"]).ends(code, summary);
    let real = project.test(&["-v", NAMED[0], NAMED[1]]).ends(code, summary).has("[open-cloud]");
    assert_eq!(verdicts(&real), verdicts(&simulated), "{}", real.text);
    real
}

fn every_dialect() -> Project {
    let table = "local expect = require(game.ReplicatedStorage.Perilune).expect
        local Count = require('./Count')
        return { fresh = function() expect(Count()).toBe(1) expect(_G.seen).toBe(nil) _G.seen = true
            assert(not workspace:FindFirstChild('Litter')) Instance.new('Folder', workspace).Name = 'Litter' end,
        differs = function() print('caf\\233 100%') expect({ 1 }).toEqual({ 2 }) end,
        later = function() task.delay(1, error, 'left behind') end,
        handler = function() local event = Instance.new('BindableEvent') event.Event:Connect(function() error('in a handler') end) event:Fire() end,
        waits = function() task.wait(1) end }";
    let jest = "jest.mock('./Price', function() return 7 end)
        it('mocks', function() expect(require('./Till')).toBe(14) end)
        it('resets', function() require('./Count')() jest.resetModules() expect(require('./Count')()).toBe(1) end)
        it('fakes time', function() jest.useFakeTimers() local f = jest.fn() task.delay(99, function() f() end)
            jest.runAllTimers() expect(f).toHaveBeenCalledTimes(1) jest.useRealTimers() end)
        it('snaps', function() expect({ a = '\\255' }).toMatchSnapshot() end)
        it('fails', function() expect(1).toBe(2) end)
        it.skip('skips', error)";
    Project::with_jest()
        .file("src/Count.luau", "export type T = number\nlocal n = 0 return function() n += 1 return n end -- end")
        .file("src/Price.luau", "return 1")
        .file("src/Till.luau", "return require(script.Parent.Price) * 2")
        .file("src/a.spec.luau", table)
        .file("src/b.spec.luau", table)
        .jest_spec("src/jest.spec.luau", jest)
        .file("src/Nest/init.spec.luau", "return function() beforeEach(function(context) _G.wrapped = true end) end")
        .file(
            "src/Nest/in.spec.luau",
            "return function() it('is wrapped', function() expect(_G.wrapped).to.equal(true) task.spawn(error, 'aside') end)
            it('fails', function() expect(1).to.equal(2) end) itSKIP('skips', error) end",
        )
        .file("src/Nest/stray.spec.luau", "return { strays = function() assert(not _G.wrapped) end }")
        .file("src/Inline.luau", "local t = require('@lutest') require('./Inner') t.test('a', function() end) t.test('b', function() error('no') end) return {}")
        .file("src/Inner.luau", "require('@lutest').test('once', function() end) return {}")
        .file("src/lute.spec.luau", "require('@std/test').case('c', function(assert) assert.eq(1, 1) end)")
        .file("checks/script.luau", "assert(require('@lib/Outside') == 3)")
        .file(".luaurc", r#"{ "aliases": { "lib": "outside" } }"#)
        .file("outside/Outside.luau", "return 3")
        .file("src/broken.spec.luau", "return { a = function() end } end, x = function() return function()")
        .file("src/empty.spec.luau", "return {}")
}

const EVERY_DIALECT: &str = "FAILED  14 passed, 11 failed, 2 skipped";

#[test]
fn every_dialect_agrees_in_a_bundle() {
    let run = agree(every_dialect().settings("script-tests = ['checks']"), 1, EVERY_DIALECT);
    run.has("caf\\xE9 100%").has("left behind").has("in a handler").lacks("PeriluneHarness");
}

#[test]
fn every_dialect_agrees_in_a_saved_place() {
    agree(every_dialect().settings(&format!("script-tests = ['checks']\n{PLACE_UPLOAD}")), 1, EVERY_DIALECT);
}

#[test]
fn plain_luau_agrees() {
    let spec =
        "return { a = function() assert(require('./lib/two') == 2 and not game) end, b = function() error('no') end }";
    agree(Project::empty().file("a.spec.luau", spec).file("lib/two.luau", "return 2"), 1, "FAILED  1 passed, 1 failed");
}

#[test]
fn the_examples_pass_an_audit() {
    for example in ["examples/jest", "examples/testez"] {
        let cloud = Cloud::start();
        cloud.set_up(Project::copy_of(example)).run_in("", &["audit"]).exits(0).has("this is an audit");
    }
}

#[test]
fn a_bundle_keeps_the_tree_and_its_references() {
    let tree = r#"{ "name": "g", "tree": { "$className": "DataModel", "ReplicatedStorage": { "Shared": { "$path": "src" } },
        "ServerStorage": { "$attributes": { "Level": 3 }, "Secret": { "$path": "Secret.luau" } },
        "StarterPlayer": { "StarterPlayerScripts": { "Ui": { "$className": "Folder" } } },
        "Workspace": { "Door": { "$className": "Part", "$id": "door", "$properties": { "Anchored": true } },
            "Link": { "$className": "ObjectValue", "$attributes": { "Rojo_Target_Value": "door" } } } } }"#;
    let test = "assert(require(game.ServerStorage.Secret) == 3 and game.StarterPlayer.StarterPlayerScripts.Ui)
        assert(workspace.Link.Value == workspace.Door and workspace.Door.Anchored and workspace.CurrentCamera)
        assert(#game.ReplicatedStorage.Shared:GetChildren() > 0)
        for _, it in game.ReplicatedStorage:GetDescendants() do assert(it.Name ~= 'Secret') end";
    let project = Project::with_test(test).file("default.project.json", tree);
    agree(project.file("Secret.luau", "return script.Parent:GetAttribute('Level')"), 0, "PASS  1 passed, 0 failed");
}

#[test]
fn a_wait_that_never_ends_fails_its_test() {
    let cloud = Cloud::start();
    let run = cloud.set_up(Project::with_test("coroutine.yield()")).test(&NAMED);
    run.fails_with("still waiting after 30 seconds (--test-timeout)").has("a.spec.luau:2");
}

#[test]
fn each_snapshot_is_written_by_the_lane_that_gave_its_verdict() {
    let spec = format!(
        "it('leaves', function() {GAP} expect(if {IN_ENGINE} then 'real' else 'simulated').toMatchSnapshot() end)
        it('stays', function() require(game.ReplicatedStorage.Perilune).network.join() expect('steered').toMatchSnapshot() end)"
    );
    let (cloud, file) = (Cloud::start(), "src/__snapshots__/a.spec.snap.lua");
    let project = cloud.set_up(Project::with_jest().jest_spec("src/a.spec.luau", &spec));
    project.test(&[]).passes(2).has("2 written");
    let written = project.read(file);
    assert!(written.contains("real") && written.contains("steered") && !written.contains("simulated"), "{written}");
    project.test(&[]).passes(2).has("CACHED").lacks("obsolete");
    project.test(&["-u"]).passes(2).lacks("CACHED");
    assert_eq!(project.read(file), written);
    project.file(file, written.replace("real", "other")).test(&[]).ends(1, "FAILED  1 passed, 1 failed");
}

#[test]
fn an_audit_lists_each_disagreement() {
    let spec = format!(
        "return {{ same = function() end, gap = function() {GAP} end, differs = function() assert({IN_ENGINE}) end }}"
    );
    let cloud = Cloud::start();
    let run = cloud.set_up(Project::game().file("src/a.spec.luau", spec)).run_in("", &["audit"]).exits(1);
    assert_eq!(run.text.matches("DISAGREE").count(), 1, "{}", run.text);
    run.has("differs: failed in the simulator, passed in open-cloud");
    cloud.address(Project::with_test("")).run_in("", &["audit"]).exits(64).has("no API key");
}

#[test]
fn a_late_error_that_the_simulator_saw_is_waited_for() {
    let spec = "return { test = function() coroutine.wrap(function() task.wait(2) error('late') end)() end }";
    let cloud = Cloud::start();
    let project = cloud.set_up(Project::game().file("tests/e2e/ASpec.luau", spec));
    for _ in 0..2 {
        project.test(&[]).fails_with("late").has("[open-cloud]");
    }
}
