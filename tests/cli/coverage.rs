//! `--coverage`. Every count here was worked out by hand.

use serde_json::{Value, json};

use crate::support::Project;

const SIGN: &str = "return function(n)
\tif n < 0 then
\t\treturn -1
\tend
\treturn 1
end
";

/// A game with `module` as `src/m.luau`, and one test that has it as `m`.
fn calling(module: &str, body: &str) -> Project {
    Project::with_test(&format!("local m = require(script.Parent.m) {body}")).file("src/m.luau", module)
}

impl Project {
    pub fn istanbul(&self) -> Value {
        serde_json::from_str(&self.read("coverage/coverage-final.json")).unwrap()
    }

    /// The report of a run in which this many tests pass.
    pub fn measured(&self, passes: usize) -> Value {
        self.test(&["--coverage", "--coverageReporters", "json", "lcov"]).passes(passes).lacks("not measured");
        self.istanbul()
    }
}

fn counts(file: &Value, key: &str) -> Value {
    file[key].as_object().unwrap().values().cloned().collect()
}

fn paths(report: &Value) -> Vec<&str> {
    report.as_object().unwrap().keys().map(String::as_str).collect()
}

pub fn line_counts(project: &Project) -> String {
    let lcov = project.read("coverage/lcov.info");
    lcov.lines().filter_map(|line| line.strip_prefix("DA:")).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_default_reports_are_a_table_and_lcov_with_unloaded_files_at_zero() {
    let project = calling(SIGN, "m(1) m(2)").file("src/unused.luau", "local a = 1\n\nreturn a or 2");
    project.test(&[]).passes(1).lacks("All files");
    assert!(!project.path("coverage").exists());
    project.test(&["--coverage"]).passes(1).has(
        "File             % Stmts  % Branch   % Funcs   % Lines  Uncovered lines
src/m.luau         75.00     50.00    100.00     75.00  3
src/unused.luau     0.00      0.00         -      0.00  1-3
All files          50.00     25.00    100.00     50.00\n",
    );
    let expected = "TN: SF:src/m.luau FN:1,(anonymous:1) FNDA:2,(anonymous:1) FNF:1 FNH:1 BRDA:2,0,0,0 BRDA:2,0,1,2 \
        BRF:2 BRH:1 DA:1,1 DA:2,2 DA:3,0 DA:5,2 LF:4 LH:3 end_of_record \
        TN: SF:src/unused.luau FNF:0 FNH:0 BRDA:3,0,0,- BRDA:3,0,1,- BRF:2 BRH:0 DA:1,0 DA:3,0 LF:2 LH:0 end_of_record ";
    assert_eq!(project.read("coverage/lcov.info").replace('\n', " "), expected);
}

#[test]
fn if_expressions_and_logical_operators_count_each_arm() {
    let module = "return function(n)
        local size = if n > 10 then 'big' elseif n > 5 then 'medium' else 'small'
        local pick = n > 1 and n < 7 or n == 20
        return size, pick or (n == 0 and 'zero')
    end";
    let report = calling(module, "for _, n in { 1, 2, 3, 20, 30 } do m(n) end").measured(1);
    assert_eq!(counts(&report["src/m.luau"], "b"), json!([[2, 0, 3], [5, 4, 3], [2, 0], [5, 2]]));
    assert_eq!(report["src/m.luau"]["branchMap"]["0"]["type"], "cond-expr");
}

#[test]
fn loops_early_returns_and_errors_count_only_what_ran() {
    let module = "return function(list)
        for _, n in list do
            if n == 0 then
                continue
            elseif n < 0 then
                break
            elseif n > 99 then
                return
            end
            while n > 0 and n ~= 2 do
                n -= 1
            end
        end
        repeat
            local last = table.remove(list)
        until not last or last == 4
        assert(#list > 0)
        return list
    end";
    let project = calling(module, "m({ 0, 4, 1, -1, 9 }) m({ 100 }) pcall(m, {})");
    let report = project.measured(1);
    assert_eq!(counts(&report["src/m.luau"], "b"), json!([[1, 1, 1, 2], [5, 4], [5, 4]]));
    assert_eq!(line_counts(&project), "1,1 2,3 3,5 4,1 6,1 8,1 10,2 11,3 14,2 15,5 16,5 17,2 18,1");
}

#[test]
fn measuring_changes_no_value_and_no_line() {
    let project =
        Project::with_test("require(script.Parent.m)").file("src/m.luau", include_str!("coverage_syntax.txt"));
    project.test(&[]).passes(1);
    project.test(&["--coverage", "--coverage-threshold", "lines=100"]).passes(1);

    // Luau makes such a function only once.
    calling("return function() return function() return os or 1 end end", "assert(m() == m())").measured(1);

    let failing = calling("return function(a)\n\treturn a and\n\t\ta.b.c\nend", "m({})");
    let plain = failing.test(&[]).fails_with("src/m.luau:3");
    assert_eq!(failing.test(&["--coverage", "--coverageReporters", "lcov"]).untimed(), plain.untimed());
}

#[test]
fn counts_add_up_over_dialects_workers_and_seeds() {
    let project = Project::with_jest()
        .file("src/m.luau", SIGN)
        .jest_spec(
            "src/a.spec.luau",
            "it('a', function() for _ = 1, 2 do jest.resetModules() require(script.Parent.m)(1) end end)",
        )
        .file("src/b.spec.luau", "return function() it('b', function() require(script.Parent.m)(-1) end) end")
        .file("src/c.spec.luau", "return { c = function() require(script.Parent.m)(-1) end }");
    for workers in ["1", "3"] {
        project.test(&["--coverage", "--workers", workers]).passes(3);
        assert_eq!(line_counts(&project), "1,4 2,4 3,2 5,2");
    }
    project.test(&["--coverage", "--repeat", "2"]).passes(3);
    assert_eq!(line_counts(&project), "1,8 2,8 3,4 5,4");
}

#[test]
fn counts_add_up_over_realms() {
    let rojo = r#"{ "name": "game", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "src" },
        "ServerScriptService": { "$path": "server" } } }"#;
    let spec = "return { test = function() require(game.ReplicatedStorage.m)(1) end }";
    let project = Project::empty()
        .file("default.project.json", rojo)
        .file("src/m.luau", SIGN)
        .file("server/main.server.luau", "require(game.ReplicatedStorage.m)(-1)")
        .file("tests/e2e/client/a.spec.luau", spec);
    project.measured(1);
    assert_eq!(line_counts(&project), "1,1 1,2 2,2 3,1 5,1");
}

#[test]
fn only_the_product_is_measured_unless_globs_say_otherwise() {
    let others = [
        "src/Packages/_Index/p/init.luau",
        "src/Packages/p.luau",
        "src/__tests__/helper.luau",
        "src/gen/g.luau",
        "src/setup.luau",
        "tool.luau",
    ];
    let project = others.iter().fold(calling(SIGN, ""), |project, path| project.file(path, "return 1"));
    let project = project.file("src/data.json", "{}").settings("setup-files = ['src/setup.luau']");
    assert_eq!(paths(&project.measured(1)), ["src/gen/g.luau", "src/m.luau"]);

    project
        .test(&[
            "--coverage",
            "--coverageReporters=json",
            "--collectCoverageFrom=**/*.luau",
            "--collectCoverageFrom=!src/gen",
        ])
        .passes(1);
    assert_eq!(paths(&project.istanbul()), ["src/__tests__/helper.luau", "src/m.luau", "tool.luau"]);
    let project = project.settings("[coverage]\ninclude = ['src/gen', 'src/m.luau']\nexclude = ['**/g.luau']");
    assert_eq!(paths(&project.measured(1)), ["src/m.luau"]);
}

#[test]
fn plain_luau_is_measured() {
    let project = Project::empty().file("m.luau", format!("#!/bin/lune\n{SIGN}"));
    let project = project.file("a.spec.luau", "return { test = function() require('./m')(-1) end }");
    project.measured(1);
    assert_eq!(line_counts(&project), "2,1 3,1 4,1 6,0");
}

#[test]
fn a_missed_threshold_fails_the_run() {
    let project =
        calling(SIGN, "m(1)").settings("[coverage]\nenabled = true\nthresholds = { lines = 75, branches = 51 }");
    project
        .test(&[])
        .ends(1, "FAILED  1 passed, 0 failed")
        .has("branches of all files are at 50% (1/2), below the threshold of 51%")
        .lacks("lines of");
    project.test(&["--coverage-threshold", "branches=50"]).passes(1);
    project.test(&["--no-coverage"]).passes(1).lacks("All files");
    project.test(&["--coverage-exclude", "src"]).exits(1).has("there is no file to measure");
    project.test(&["--coverage-threshold", "line=5"]).exits(64).has("\"line=5\" is not a coverage threshold");

    let project = project.settings("[coverage.file-thresholds]\nstatements = 80");
    project.test(&["--coverage"]).exits(1).has("statements of src/m.luau are at 75% (3/4)");
    project
        .settings("[coverage.thresholds]\nlines = 101")
        .test(&[])
        .exits(64)
        .has("perilune.toml:2: expected a percentage");
}

#[test]
fn a_file_that_cannot_be_measured_still_runs_and_meets_no_threshold() {
    let crowded: String = (0..200).map(|number| format!("local v{number} = os.clock()\n")).collect();
    let project = calling(&format!("{crowded}return 7"), "assert(m == 7)")
        .file("src/broken.luau", "\nlocal = 1")
        .file("src/deep.luau", format!("return {}", "(".repeat(100_000)));
    project
        .test(&["--coverage"])
        .passes(1)
        .has("src/broken.luau is not measured: line 2: Expected identifier")
        .has("src/deep.luau is not measured: line 1: Exceeded allowed recursion depth")
        .has("src/m.luau is not measured: line 200: with counters added, Out of local registers");
    project.test(&["--coverage", "--coverage-threshold", "0"]).exits(1).has("cannot be met by what is not measured");
}

#[test]
fn parts_are_merged_before_thresholds_apply() {
    let project = calling(SIGN, "m(1)")
        .file("src/b.spec.luau", "return { test = function() require(script.Parent.m)(-1) end }")
        .settings("[coverage.thresholds]\nbranches = 100");
    let part = |name: &str| {
        let spec = format!("src/{name}.spec.luau");
        project.test(&[&spec, "--coverage-partial", "--coverageDirectory", name]).passes(1);
    };
    let merge = |parts: &[&str]| project.run_in("", &[&["merge-coverage"], parts].concat());
    part("a");
    part("b");
    merge(&["a"]).exits(1).has("below the threshold of 100%");
    merge(&["a", "b/coverage-final.json"]).exits(0).has("All files");
    let merged = project.read("coverage/lcov.info");
    project.test(&["--coverage"]).passes(2);
    assert_eq!(merged, project.read("coverage/lcov.info"));

    merge(&["a", "default.project.json"]).exits(64).has("is not perilune's JSON coverage");
    std::fs::write(project.path("src/m.luau"), SIGN.replace("-1", "-2")).unwrap();
    part("b");
    merge(&["a", "b"]).exits(64).has("measured another version of src/m.luau");
}

#[test]
fn a_merged_page_has_its_source_however_the_lines_end() {
    for ending in ["\r", "\r\n", "\r\r\n"] {
        let project = calling(&SIGN.replace('\n', ending), "m(1)");
        project.test(&["--coverage-partial", "--coverageDirectory", "part"]).passes(1);
        project.run_in("", &["merge-coverage", "part", "--coverageReporters", "html"]).exits(0);
        let page = std::fs::read_dir(project.path("coverage/files")).unwrap().next().unwrap().unwrap().path();
        assert!(std::fs::read_to_string(page).unwrap().contains("return -1"), "{ending:?}");
    }
}

#[test]
fn source_and_paths_stay_text_in_html_and_xml() {
    let project = Project::with_test("require(script.Parent['a&b'])");
    let project = project.file("src/a&b.luau", "return '</code><script>\x1b' or 2");
    project
        .test(&["--coverage", "--coverageReporters", "html,cobertura,json-summary,text-summary"])
        .passes(1)
        .has("coverage: statements 100% (1/1), branches 50% (1/2)");
    let index = project.read("coverage/index.html");
    let (link, label) = index.split_once("<a href=\"").unwrap().1.split_once('"').unwrap();
    assert!(label.starts_with(">src/a&amp;b.luau<"), "{index}");
    let page = project.read(&format!("coverage/{link}"));
    assert!(page.contains("'&lt;/code&gt;&lt;script&gt;\\x1B' or 2</code><i>operand 2 never reached"), "{page}");
    let xml = project.read("coverage/cobertura-coverage.xml");
    assert!(xml.contains(r#"filename="src/a&amp;b.luau" line-rate="1.0000" branch-rate="0.5000""#), "{xml}");
    assert!(xml.contains(r#"<line number="1" hits="1" branch="true" condition-coverage="50% (1/2)"/>"#), "{xml}");
    let summary: Value = serde_json::from_str(&project.read("coverage/coverage-summary.json")).unwrap();
    assert_eq!(summary["total"]["branches"]["pct"], 50.0);
}

#[test]
fn jests_glob_groups_are_honoured_or_refused() {
    let project = Project::with_test("require(script.Parent.Used)")
        .file("src/Used.luau", "return 1")
        .file("src/Unused.luau", "return 1");
    let with = |glob| {
        project.test(&[
            "--coverage-threshold",
            "100",
            "--coverage-include",
            "src/Used.luau",
            "--coverage-include",
            glob,
        ])
    };
    with("src/@(Other|Unused).lua?(u)").exits(1).has("at 50%");
    with("src/Unused.luau?(x)").exits(1).has("at 50%");
    with("src/+(Unused).luau").exits(64).has("without `+(`");
    with("src/!(Used).luau").exits(64).has("without `!(`");
}
