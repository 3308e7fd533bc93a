//! Specs that a setting sends straight to Studio.

use super::{Computer, IN_STUDIO, escalating, together};
use crate::support::Project;

const SPEC: &str = "tests/e2e/server/ASpec.luau";

#[test]
fn a_spec_that_is_sent_to_studio_by_a_setting_is_not_simulated() {
    let only_there = format!("return {{ test = function() if not {IN_STUDIO} then while true do end end end }}");
    together(&["fallback = false", "pin.engine = ['tests/e2e']"], |setting| {
        let project = Project::game().file(SPEC, &only_there);
        let computer = Computer::new(project.settings(&format!("{setting}\ntest-timeout = 3600")), "");
        escalating(&computer).passes(1).has("[studio-cli]");
        escalating(&computer).passes(1).has("[studio-cli, cached]");
    });
}

#[test]
fn a_filter_that_selects_none_of_its_tests_opens_nothing() {
    let project = Project::game().file(SPEC, "return { walks = function() end }").settings("fallback = false");
    let computer = Computer::new(project.file("src/a.spec.luau", "return { counts = function() end }"), "");
    let run = |word| computer.run(&["test", "-v", word, "--studio-path", &computer.path("studio")]).passes(1);
    run("counts");
    assert_eq!(computer.count("process"), 0);
    run("walks").has("[studio-cli]");
}

#[test]
fn a_pass_there_does_not_answer_for_a_namesake_that_steers_through_a_helper() {
    let body = "it('same', function() end) it('same', function() require('../../steer')() error('it broke') end)";
    let project = Project::with_jest().jest_spec(SPEC, body).settings("fallback = false");
    let project = project.file("tests/steer.luau", "return function() require('@perilune').network.join() end");
    let computer = Computer::new(project, "");
    for _ in 0..2 {
        escalating(&computer).ends(1, "FAILED  1 passed, 1 failed").has("it broke");
    }
}
