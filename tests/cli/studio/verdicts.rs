//! Both lanes give the simulator's verdicts.

use super::{CLIENT_SPEC, Computer, together};
use crate::support::{Project, Run};

const LUTEST: &str = "local t = require('@lutest')";
const SNAPSHOTS: &str = "src/__snapshots__/jest.spec.snap.lua";

fn every_dialect() -> Project {
    let jest = "it('mocks', function()
            jest.mock(script.Parent.Price, function() return { amount = 2 } end)
            expect(require(script.Parent.Shop).amount).toBe(2)
        end)
        it('matches', function() expect({ 1 }).toMatchSnapshot() end)
        it('differs', function() expect('new').toMatchSnapshot() end)
        it('fakes time', function()
            jest.useFakeTimers() local called = jest.fn() task.delay(900, function() called() end)
            jest.advanceTimersByTime(901000) expect(called).toHaveBeenCalledTimes(1)
        end)
        it.skip('skips', error)";
    let stored = "local exports = {}
exports[ [=[matches 1]=] ] = [=[\n\nTable {\n  1,\n}\n]=]\nexports[ [=[differs 1]=] ] = [=[\"old\"]=]\nreturn exports";
    let testez = "return function() it('holds', function() end) it('breaks', function() expect(1).to.equal(2) end) end";
    let client = "return { sees = function() assert(game.Players.LocalPlayer and workspace:WaitForChild('Booted')) end,
        breaks = function() error('on the client') end }";
    let server =
        "return { joined = function() assert(game.Players:GetPlayers()[1].Character.Parent and workspace.Booted) end }";
    let boot = r#"{ "className": "Script", "properties": { "RunContext": "Server", "Source": "Instance.new('Folder', workspace).Name = 'Booted'" } }"#;
    Project::with_jest()
        .settings("script-tests = ['src/script.luau']")
        .file("src/Price.luau", "return { amount = 1 }")
        .file("src/Shop.luau", "return { amount = require('./Price').amount }")
        .file("src/Boot.model.json", boot)
        .jest_spec("src/jest.spec.luau", jest)
        .file(SNAPSHOTS, stored)
        .file("src/script.luau", "assert(not workspace:FindFirstChild('Booted'))")
        .file("src/testez.spec.luau", testez)
        .file(
            "src/table.spec.luau",
            "return { ['hölds 二'] = function() end, breaks = function() error('tabled') end }",
        )
        .file("src/lute.spec.luau", "require('@std/test').case('breaks', function(a) a.eq(3, 4) end)")
        .file("src/Inline.luau", format!("{LUTEST} t.test('holds', function() end) return {{}}"))
        .file(CLIENT_SPEC, client)
        .file("tests/e2e/server/JoinedSpec.luau", server)
}

/// Each test's mark and name.
fn verdicts(run: Run) -> Vec<String> {
    let run = run.ends(1, "FAILED  9 passed, 5 failed, 1 skipped").has("src/table.spec.luau:1").has("on the client");
    let tests =
        run.text.lines().filter(|line| ["  PASS  ", "  FAIL  ", "  SKIP  "].iter().any(|mark| line.starts_with(mark)));
    tests.map(|line| line.split(" (").next().unwrap().trim().to_owned()).collect()
}

fn in_each_lane(project: fn() -> Project, args: &[&str], check: impl Fn(&Computer, Run) + Sync) {
    together(&[false, true], |&is_attached| {
        let computer = Computer::new(project(), "");
        if is_attached {
            computer.install_plugin();
            let _open = computer.open("Obby");
            check(&computer, computer.attached(args));
        } else {
            check(&computer, computer.launched(args));
        }
    });
}

#[test]
fn every_dialect_agrees_with_the_simulator() {
    let expected = verdicts(every_dialect().test(&["--backend", "sim", "-v"]));
    assert!(expected.len() == 15, "{expected:?}");
    in_each_lane(every_dialect, &["-v"], |computer, run| {
        let given = verdicts(run);
        let from_studio = given.iter().filter_map(|line| Some(line.split_once(" [studio")?.0));
        assert_eq!(Vec::from_iter(from_studio), expected);
        assert_eq!((computer.count("playtest with no player"), computer.count("playtest with a player")), (1, 1));
    });
}

#[test]
fn a_large_snapshot_comes_back_whole() {
    let project = || {
        let body = "it('large', function() expect(string.rep('é二', 300000)).toMatchSnapshot() end)";
        Project::with_jest().jest_spec("src/jest.spec.luau", body)
    };
    in_each_lane(project, &[], |computer, run| {
        run.passes(1);
        assert!(computer.project.read(SNAPSHOTS).contains(&"é二".repeat(300_000)));
    });
}
