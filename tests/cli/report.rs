use crate::support::Project;

#[test]
fn a_failure_shows_its_diff_line_frames_and_output() {
    let spec = "\
local expect = require(\"@perilune\").expect
local function check(bag)
\texpect(bag).toEqual({ coins = 5, gems = 1 })
end
return {
\tbag = function()
\t\tprint(\"packing\", 4)
\t\tcheck({ coins = 4, gems = 1 })
\tend,
\tquiet = function()
\t\tprint(\"not shown\")
\tend,
}";
    let expected = r#"  FAIL  [unit] BagSpec › bag
        expected {"coins": 4, "gems": 1} to equal {"coins": 5, "gems": 1}

        - Expected
        + Received

          {
        -   "coins": 5,
        +   "coins": 4,
            "gems": 1,
          }

        tests/unit/BagSpec.luau:3
          1 | local expect = require("@perilune").expect
          2 | local function check(bag)
        > 3 |     expect(bag).toEqual({ coins = 5, gems = 1 })
          4 | end
          5 | return {

        at check (tests/unit/BagSpec.luau:3)
        at bag (tests/unit/BagSpec.luau:8)

        Printed:
          packing 4

replay with --seed 0
FAILED  1 passed, 1 failed"#;
    assert_eq!(Project::game().file("tests/unit/BagSpec.luau", spec).test(&[]).exits(1).untimed(), expected);
}

#[test]
fn an_error_inside_a_dependency_is_placed_on_the_users_line() {
    Project::with_test("require('./_Index/Lib')()")
        .file("src/_Index/Lib.luau", "return function() error('deep') end")
        .test(&[])
        .fails_with("src/_Index/Lib.luau:1: deep")
        .has("> 2 | require(");
}

#[test]
fn any_error_value_is_shown() {
    Project::with_test("error({ code = 7 })").test(&[]).fails_with(r#""code": 7"#);
    Project::with_test("error(setmetatable({}, { __tostring = error }))").test(&[]).fails_with("cannot be printed");
    Project::with_test("error()").test(&[]).fails_with("nil");
}

#[test]
fn colour_follows_the_environment_and_a_tests_own_escapes_stay_text() {
    let project = Project::with_test(r#"print("\27[2J\255") error("x")"#);
    project.test(&[]).has(r"\x1B[2J\xFF").lacks("\x1b");
    let project = project.env("FORCE_COLOR", "1");
    project.test(&[]).has("\x1b[31m").lacks("\x1b[2J");
    project.env("FORCE_COLOR", "").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").test(&[]).lacks("\x1b");
}
