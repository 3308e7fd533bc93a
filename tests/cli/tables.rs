//! The table dialect and its matchers.

use crate::support::Project;

#[test]
fn tests_run_in_name_order_under_their_full_names() {
    let run = Project::game()
        .file("tests/unit/Economy/CoinsSpec.luau", "return { b = print, a = print, group = { inner = print } }")
        .file("tests/unit/Economy/Helper.luau", "error('helpers do not run')")
        .test(&["--verbose"])
        .passes(3);
    let names: Vec<_> =
        run.text.lines().filter_map(|line| line.strip_prefix("  PASS  [unit] Economy/CoinsSpec › ")).collect();
    assert_eq!(names, ["a", "b", "group › inner"]);
}

#[test]
fn each_matcher_holds_or_fails_and_never_reverses_it() {
    let body = r#"
        local expect = require(game.ReplicatedStorage.LuneTest).expect
        assert(expect == require(game.ReplicatedStorage.Perilune).expect and expect == require("@perilune").expect)
        local function check(holds, value, matcher, ...)
            assert(pcall(expect(value)[matcher], ...) == holds, matcher)
            assert(pcall(expect(value).never[matcher], ...) ~= holds, matcher)
        end
        local function boom() error("it went (boom)") end
        local loop, twin = {}, {}
        loop.next, twin.next = loop, twin
        check(true, 1, "toBe", 1) check(false, {}, "toBe", {})
        check(true, { a = { Vector2.one } }, "toEqual", { a = { Vector2.new(1, 1) } }) check(true, loop, "toEqual", twin)
        check(false, { 1 }, "toEqual", { 1, 2 }) check(false, { 1, x = false }, "toEqual", { 1 })
        check(true, 0, "toBeTruthy") check(false, false, "toBeTruthy")
        check(true, nil, "toBeFalsy") check(false, "", "toBeFalsy")
        check(true, nil, "toBeNil") check(false, false, "toBeNil")
        check(true, Vector3.one, "toBeA", "Vector3") check(false, "1", "toBeA", "number")
        check(true, 1.0005, "toBeCloseTo", 1) check(false, 1.002, "toBeCloseTo", 1) check(true, 1.5, "toBeCloseTo", 1, 0.5)
        check(true, 2, "toBeGreaterThan", 1) check(false, 1, "toBeGreaterThan", 1)
        check(true, 1, "toBeLessThan", 2) check(false, 1, "toBeLessThan", 1)
        check(true, { "a" }, "toContain", "a") check(true, "a.c", "toContain", ".") check(false, "abc", "toContain", ".")
        check(true, boom, "toThrow") check(true, boom, "toThrow", "(boom)") check(false, boom, "toThrow", "bang")
        check(false, function() end, "toThrow")
        assert(not pcall(expect(1).toThrow) and not pcall(expect(1).never.toThrow))"#;
    Project::with_test(body).test(&[]).passes(1);
}

#[test]
fn a_misused_expectation_fails() {
    let project = |call| Project::with_test(&format!("require('@perilune').expect(1){call}")).test(&[]);
    project(".never:toBe(1)").fails_with("with a dot, not a colon");
    project(".toBeOne()").fails_with("toBeOne is not a matcher");
}

#[test]
fn an_entry_that_is_not_a_function_fails() {
    Project::game().file("src/a.spec.luau", "return { a = true }").test(&[]).fails_with("but this is a boolean");
}

#[test]
fn an_error_in_a_thread_fails_the_test_that_started_it() {
    Project::with_test("task.defer(error, 'late')").test(&[]).fails_with("late");
    Project::game()
        .file(
            "src/a.spec.luau",
            "return { a = function() task.delay(1, error, 'late') end, b = function() task.wait(2) end }",
        )
        .test(&[])
        .ends(1, "FAILED  1 passed, 1 failed")
        .has("FAIL  [plain] src/a.spec › a");
}

#[test]
fn specs_reach_helpers_by_lunetest_paths() {
    Project::game()
        .file("tests/unit/Tools/Helper.luau", "return {}")
        .file(
            "tests/unit/ASpec.luau",
            "local helper = require(game.ReplicatedStorage.LuneTestSpecs.Unit.Tools.Helper)
             return { a = function() assert(helper == require(script.Parent.Tools.Helper)) end }",
        )
        .test(&[])
        .passes(1);
}
