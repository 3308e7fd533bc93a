//! Coverage of what runs in the engine.

use super::stand_in::Cloud;
use super::{GAP, IN_ENGINE};
use crate::coverage::line_counts;
use crate::support::Project;

fn module() -> String {
    format!("return function()\n\tif {IN_ENGINE} then\n\t\treturn nil or 1\n\tend\n\treturn 2\nend")
}

#[test]
fn counts_of_both_lanes_add_up_and_no_cached_pass_hides_them() {
    let cloud = Cloud::start();
    let project = Project::with_test(&format!("{GAP} require(script.Parent.m)()")).file("src/m.luau", module());
    let project = cloud.set_up(project);
    project.test(&[]).passes(1).has("ENGINE");
    for _ in 0..2 {
        project.test(&["--coverage", "--coverage-threshold", "100"]).passes(1).has("ENGINE");
        assert_eq!(line_counts(&project), "1,2 2,2 3,1 5,1");
    }
    project.test(&[]).passes(1).has("CACHED");
}

#[test]
fn jest_specs_that_share_an_engine_are_each_counted_once() {
    let cloud = Cloud::start();
    let test = format!("it('a', function() {GAP} jest.resetModules() require(script.Parent.m)() end)");
    let project = Project::with_jest().jest_spec("src/a.spec.luau", &test).jest_spec("src/b.spec.luau", &test);
    let project = cloud.set_up(project.file("src/m.luau", module()));
    project.measured(2);
    assert_eq!(line_counts(&project), "1,4 2,4 3,2 5,2");
}

#[test]
fn a_module_that_the_engine_itself_loads_is_counted() {
    let cloud = Cloud::start();
    let project = Project::with_test(&format!("{GAP} require(script.Parent.m:Clone())()"));
    let project = cloud.set_up(project.file("src/m.luau", module()));
    project.measured(1);
    assert_eq!(line_counts(&project), "1,2 2,2 3,1 5,1");
}
