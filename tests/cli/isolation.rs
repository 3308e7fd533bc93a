//! A worker runs many files in one VM, and none can change what the next one sees.

use crate::support::Project;

/// Runs a spec twice on one worker. It can call `walk` with the values that only its dialect has.
fn twice(spec: &str) {
    let spec = format!("local walk = require(script.Parent.Parent.tests.Walk) {spec}");
    let project = Project::with_jest().file("src/tests/Walk.luau", include_str!("isolation.luau"));
    let project = project.file("src/a/a.spec.luau", &spec).file("src/b/b.spec.luau", &spec);
    project.test(&["--workers", "1"]).passes(2);
}

#[test]
fn testez_specs_share_nothing_that_can_be_changed() {
    twice(
        "return function() it('a', function(context) walk({ getfenv(1), context, expect(1), expect(1).never }) end) end",
    );
}

#[test]
fn lute_specs_share_nothing_that_can_be_changed() {
    twice(
        "local test = require('@std/test')
        test.suite('a', function(suite) suite:case('a', function(asserts) walk({ asserts, suite }) end) end)",
    );
}

#[test]
fn jest_specs_share_nothing_that_can_be_changed() {
    twice(
        "local J = require(game.ReplicatedStorage.Dev.JestGlobals)
        local expect, jest, values = J.expect, J.jest, {}
        J.it('a', function()
            local function keep(...) table.insert(values, { ... }) return { pass = true } end
            expect.extend({ toKeep = keep })
            expect(1).toKeep()
            expect.addSnapshotSerializer({ test = function(value) return value == 1 end, serialize = function(...) keep(...) return '' end })
            expect(1).toMatchSnapshot()
            keep(J, jest.fn(), expect(1), expect.any('number'), pcall(expect(1).toBe, 2))
            keep(task, os, math, DateTime, tick, print)
        end)
        J.afterAll(function() walk(values) end)",
    );
}

#[test]
fn setfenv_changes_nothing_that_outlives_the_file() {
    let meddler = "return { a = function()
        local fake = { task = {}, math = {}, setmetatable = function() return { toBe = print } end }
        assert(not pcall(setfenv, require('@perilune').expect, fake))
        -- An error value is printed on the main thread, under perilune's own frames.
        task.defer(error, setmetatable({}, { __tostring = function()
            for level = 0, 12 do if level ~= 1 and level ~= 2 then pcall(setfenv, level, fake) end end
            return 'meddled'
        end }))
        task.wait()
        setfenv(0, fake)
        require('@lune/task') require('@lune/roblox')
    end }";
    let checker = "return { a = function()
        assert(require('@lune/task') == task and require('@lune/roblox').Vector3 and getfenv(0).math == math)
        assert(not pcall(require('@perilune').expect(1).toBe, 2))
    end }";
    let project = Project::game().file("src/a.spec.luau", meddler).file("src/b.spec.luau", checker);
    let project = project.file("src/c.spec.luau", meddler);
    project.test(&["--workers", "1"]).ends(1, "FAILED  1 passed, 2 failed").has("meddled").lacks("src/b.spec");
}
