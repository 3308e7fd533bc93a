//! What perilune decides from a script's source, which no comment or unrelated string may change.

use crate::support::Project;

const LEAK_CHECK: &str = "return function() afterEach(function() assert(not _G.leak, 'leaked') end) end";
const FAILING_TEST: &str = "t.test('fails', function() error('boom') end) return {}";

fn wrapped(head: &str, inside: &str) -> Project {
    let spec = format!("{head}\nreturn function() {inside}\nit('leaks', function() _G.leak = true end) end");
    Project::with_jest().file("src/Shop/init.spec.luau", LEAK_CHECK).file("src/Shop/cart.spec.luau", spec)
}

#[test]
fn a_mention_of_jest_does_not_make_a_jest_spec() {
    for mention in [
        "local _ = 1 -- JestGlobals",
        "local _ = 1 --[==[ ]] \n require(JestGlobals) ]==]",
        "local _ = 'require(JestGlobals)'",
        "local _ = `{1} jest-globals`",
        "local _ = 'a\\z\n JestGlobals'",
    ] {
        // A config leaves out the Jest specs that it does not match.
        let project = wrapped(mention, "").file("src/jest.config.luau", "return { testMatch = { '**/none' } }");
        project.test(&[]).fails_with("leaked");
    }
}

#[test]
fn a_testez_spec_that_borrows_from_jest_keeps_its_wrappers() {
    let borrow = "require(game.ReplicatedStorage.Dev.JestGlobals).expect(1).toBe(1)";
    wrapped(borrow, "").test(&[]).fails_with("leaked");
    wrapped("", borrow).test(&[]).fails_with("leaked");
    let through_helper =
        wrapped("require(script.Parent.Parent.Kit)", "").file("src/Kit.luau", format!("{borrow} return 1"));
    through_helper.test(&[]).fails_with("leaked");
    let project = through_helper.jest_spec("src/Shop/own.spec.luau", "it('a', function() _G.leak = true end)");
    project.test(&[]).ends(1, "FAILED  1 passed, 1 failed");
}

fn with_lutest() -> Project {
    Project::with_jest().file("wally.toml", "[dev-dependencies]\nlutest = 'a/lutest@1.0.0'")
}

#[test]
fn lutest_is_found_however_it_is_required() {
    let spellings = [
        "local t = require(\n game:GetService('ReplicatedStorage').Dev.lutest -- (\n)",
        "local t = require(game.ReplicatedStorage:WaitForChild('Dev'):WaitForChild('lutest', 5))",
        "local t = require(game.ReplicatedStorage.Dev['lutest'] :: any)",
        "local t = require [[@lutest]]",
        "local _, t = pcall(require, `@lutest`)",
        "local path: string = '@lutest' local same = path local t = require(same)",
        "local a, b = 1, game.ReplicatedStorage.Dev.lutest local t = require(b)",
        "local t = require(if game then '@lutest' else '@other')",
        "local t = require('@kit')",
        "local t = require('./Forwarder')",
        "local t = require('./Fields')",
        "local t = require('./Wrapper')",
        "local t = require('./Holder').inner",
    ];
    let project = with_lutest()
        .file("src/.luaurc", r#"{ "aliases": { "kit": "../DevPackages/lutest" } }"#)
        .file("src/Forwarder.luau", "return require('@lutest')")
        .file("src/Fields.luau", "local l = require('./Forwarder') return { test = l.test }")
        .file("src/Wrapper.luau", "local l, W = require('@lutest'), {} function W.test(a, b) l.test(a, b) end return W")
        .file("src/Holder.luau", "local H = {} H.inner = require('@lutest') return H");
    let project = spellings.iter().enumerate().fold(project, |project, (number, spelling)| {
        project.file(format!("src/Module{number}.luau"), format!("{spelling}\n{FAILING_TEST}"))
    });
    project.test(&[]).ends(1, &format!("FAILED  0 passed, {} failed", spellings.len())).lacks("declares no tests");
}

#[test]
fn a_module_that_only_speaks_of_lutest_is_no_spec() {
    with_lutest()
        .file("src/a.spec.luau", "return { a = function() end }")
        .file("src/Comment.luau", "local t = {} -- require('@lutest') t.test()\nerror('loaded')")
        .file("src/Text.luau", "local t = { test = \"require('@lutest')\" } print(t.test) error('loaded')")
        .file("src/Asks.luau", "local t = require('@lutest') return { now = t.is_running() } -- t.test")
        .file("src/Queue.luau", "local asks = require('./Asks') error(asks.skip)")
        .test(&[])
        .passes(1);
}

#[test]
fn a_module_with_inline_tests_fails_if_it_cannot_load() {
    let latin = [b"-- caf\xe9\nlocal t = require('@lutest') ", FAILING_TEST.as_bytes()].concat();
    with_lutest().file("src/Shop.luau", latin).test(&[]).fails_with("not valid UTF-8");
    let broken = format!("local s = 'open\nlocal t = require('@lutest') {FAILING_TEST}");
    with_lutest().file("src/Shop.luau", broken).test(&[]).fails_with("src/Shop.luau:1");
}

#[test]
fn a_launchers_config_is_read_past_comments_and_escapes() {
    let launcher = "--[[ LuneTest\nlocal config = { unit = 'old' }\n]]
        local config = { unit = 'sp\\x65\\99\\u{73}' --[=[ ]] ]=] }\n--[[\nconfig.unit = 'other'\n]]";
    let project = Project::game().file(".lune/test.luau", launcher).file("specs/ASpec.luau", "return { a = print }");
    project.test(&["-v"]).passes(1).has("[unit] ASpec");
}

#[test]
fn a_comment_does_not_make_a_module_a_framework() {
    Project::with_test("assert(require(script.Parent.TestGlobals) == 7)")
        .file("src/TestGlobals.luau", "-- Do not import `JestGlobals` outside of a spec.\nreturn 7")
        .test(&[])
        .passes(1);
}
