//! roblox-ts projects, with hand-written output in the shapes that the compilers give it.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::ndjson::Stream;
use crate::support::{Project, Run};

const ROJO: &str = r#"{ "name": "game", "tree": { "$className": "DataModel", "ReplicatedStorage": {
    "include": { "$path": "include" }, "TS": { "$path": "out" } } } }"#;
const HEADER: &str = "-- Compiled with roblox-ts v3.0.0\n";
const RUNTIME: &str =
    "return { import = function(_, root, name) local module = require(root[name]) return module end }";
const MATH_TS: &str = "// Sums.\n\nexport function add(a: number, b: number) {\n\treturn a + b;\n}\n";
const MATH: &str = "local function add(a, b)\n\treturn a + b\nend\nreturn { add = add }\n";
const SPEC_TS: &str = "import { add } from \"./math\";\n\nexport = () => {\n\n\n\tit(\"adds\", () => {\n\t\texpect(add(1, 2)).to.equal(3);\n\t});\n};\n";
const SPEC: &str = "local TS = require(game.ReplicatedStorage.include.RuntimeLib)
local add = TS.import(script, script.Parent, \"math\").add
return function()
\tit(\"adds\", function()
\t\texpect(add(1, 2)).to.equal(3)
\tend)
end
";
const PASSING: &str = "return function() it('passes', function() end) end";
const RECORD: &str = "out/tsconfig.tsbuildinfo";
const INCREMENTAL: &str = r#""incremental": true, "tsBuildInfoFile": "out/tsconfig.tsbuildinfo","#;
const OPTIONS: &str = "version=3.0.0,type=undefined,isPackage=false,plugins=[],";
const LIBRARY: &str = "node_modules/@rbxts/compiler-types/types/core.d.ts";

fn tsconfig(options: &str) -> String {
    format!(
        r#"{{ "compilerOptions": {{ // as the template has it
        "typeRoots": ["node_modules/@rbxts"], "rootDir": "src", "outDir": "out", {options} }} }}"#
    )
}

fn unbuilt_in(folder: &str) -> Project {
    let files = [
        ("default.project.json", ROJO),
        (".gitignore", "out\ninclude\nnode_modules"),
        ("tsconfig.json", &tsconfig("")),
        ("package.json", r#"{ "scripts": { "watch": "rbxtsc -w", "compile": "rbxtsc" } }"#),
        ("src/math.ts", MATH_TS),
        ("src/math.spec.ts", SPEC_TS),
    ];
    files.iter().fold(Project::empty(), |project, (path, text)| project.file(format!("{folder}{path}"), text))
}

fn built_in(folder: &str) -> Project {
    unbuilt_in(folder)
        .file(format!("{folder}include/RuntimeLib.lua"), RUNTIME)
        .output(&format!("{folder}out/math.luau"), MATH)
        .output(&format!("{folder}out/math.spec.luau"), SPEC)
}

fn built() -> Project {
    built_in("")
}

fn incremental() -> Project {
    let project = built().file("tsconfig.json", tsconfig(INCREMENTAL)).file("src/kinds.d.ts", "declare const a: 1;");
    project.file(LIBRARY, "interface Boolean {}").recorded(&format!("{OPTIONS}{ROJO}"))
}

impl Project {
    fn output(self, path: &str, luau: &str) -> Self {
        self.file(path, format!("{HEADER}{luau}"))
    }

    fn dated(self, path: &str, hours_from_now: i32) -> Self {
        let distance = Duration::from_secs(3600) * hours_from_now.unsigned_abs();
        let date = if hours_from_now < 0 { SystemTime::now() - distance } else { SystemTime::now() + distance };
        fs::File::options().write(true).open(self.path(path)).unwrap().set_modified(date).unwrap();
        self
    }

    fn without(self, path: &str) -> Self {
        fs::remove_file(self.path(path)).unwrap();
        self
    }

    /// Writes the record of an incremental build of the sources as they are.
    fn recorded(self, prefix: &str) -> Self {
        let files = [LIBRARY, "src/kinds.d.ts", "src/math.ts", "src/math.spec.ts"];
        let infos = files.map(|file| {
            let text = fs::read_to_string(self.path(file)).unwrap();
            let hash = Sha256::digest(format!("{prefix}{}", text.trim_start_matches('\u{feff}')));
            json!({ "version": hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), "signature": false })
        });
        let program = json!({ "fileNames": files.map(|file| format!("../{file}")), "fileInfos": infos });
        self.file(RECORD, json!({ "program": program, "version": "5.5.3" }).to_string())
    }

    fn mapped(self, has_text: bool) -> Self {
        let maps = [("math", MATH_TS, ";AAEA;AACA;AACA"), ("math.spec", SPEC_TS, ";;AAAA;AAEA;AAGA;AACA;AACA;AACA")];
        maps.iter().fold(self, |project, (name, text, mappings)| {
            let (sources, texts) = ([format!("../src/{name}.ts")], [has_text.then_some(text)]);
            let map = json!({ "version": 3, "sources": sources, "sourcesContent": texts, "mappings": mappings });
            project.file(format!("out/{name}.luau.map"), map.to_string())
        })
    }
}

impl Run {
    #[track_caller]
    fn refuses(self, fault: &str) -> Self {
        self.ends(4, "REFUSED  0 passed, 0 failed").has(fault)
    }
}

#[test]
fn ignored_output_runs_under_its_sources_name() {
    built().test(&["-v"]).passes(1).has("[plain] src/math.spec › adds");
}

#[test]
fn a_project_in_a_subfolder_is_found() {
    built_in("game/").test(&[]).passes(1);
    unbuilt_in("game/").test(&[]).refuses("game/src/math.ts has no output").has("`cd game && npm run compile`");
}

#[test]
fn output_outside_the_root_is_checked() {
    let project = built().file("place/default.project.json", ROJO.replace(r#""$path": ""#, r#""$path": "../"#));
    project.run_in("place", &["test"]).passes(1);
    project.dated("src/math.ts", 1).run_in("place", &["test"]).refuses("src/math.ts is newer");
}

#[test]
fn each_kind_of_source_has_its_output() {
    built()
        .file("src/ui/index.spec.tsx", "")
        .output("out/ui/init.spec.luau", PASSING)
        .file("src/old.test.ts", "")
        .output("out/old.test.lua", PASSING)
        .file("src/copied.spec.luau", PASSING)
        .file("out/copied.spec.luau", PASSING)
        .file("src/types.spec.d.ts", "")
        .dated("src/types.spec.d.ts", -1)
        .test(&["-v"])
        .passes(4)
        .has("src/copied.spec › passes");
}

#[test]
fn sources_filter_and_exclude() {
    let project = built().file("src/shop/cart.spec.ts", "").output("out/shop/cart.spec.luau", PASSING);
    for filter in ["src/shop/cart.spec.ts", "src/shop", "cart.spec.ts", "out/shop"] {
        project.test(&[filter, "-v"]).passes(1).has("cart.spec › passes");
    }
    project.run_in("src/shop", &["test", "."]).passes(1);
    project.settings("exclude = ['src/shop']").test(&["-v"]).passes(1).has("adds");
}

#[test]
fn extends_and_several_roots_are_followed() {
    let base = r#"{ "compilerOptions": { "outDir": "${configDir}/out", "rootDirs": ["../../src", "../../more"] } }"#;
    let project = Project::empty()
        .file("default.project.json", r#"{ "name": "game", "tree": { "$path": "out" } }"#)
        .file("node_modules/shared/tsconfig.json", base)
        .file("tsconfig.base.json", r#"{ "extends": "shared" }"#)
        .file("tsconfig.json", r#"{ "extends": ["./tsconfig.base"], "exclude": ["**/*.draft.ts"] }"#)
        .file("src/[a].draft.ts", "")
        .file("more/a.spec.ts", "");
    project.test(&[]).refuses("more/a.spec.ts has no output").lacks("draft").has("`npx rbxtsc`");
    project.output("out/more/a.spec.luau", PASSING).test(&[]).passes(1);
}

#[test]
fn predicted_specs_choose_the_rojo_project() {
    let for_tests = r#"{ "extends": "./tsconfig.json", "compilerOptions": { "outDir": "out-test" }, "exclude": [] }"#;
    let project = built()
        .without("out/math.spec.luau")
        .file("tsconfig.json", tsconfig("").replacen('{', r#"{ "exclude": ["**/*.spec.ts"],"#, 1))
        .file("tsconfig.spec.json", for_tests)
        .file("other.project.json", ROJO.replace("\"out\"", "\"out-test\""))
        .file("pnpm-lock.yaml", "");
    project.test(&[]).refuses("output in out-test").has("`pnpm exec rbxtsc -p tsconfig.spec.json`");
    let project = project.output("out-test/math.luau", MATH).output("out-test/math.spec.luau", SPEC);
    project.test(&[]).passes(1).has("using other.project.json");
}

#[test]
fn other_typescript_is_left_alone() {
    Project::with_test("")
        .file("site/tsconfig.json", r#"{ "compilerOptions": { "rootDir": ".", "outDir": "dist" } }"#)
        .file("site/page.spec.ts", "")
        .file("fixtures/tsconfig.json", "{ broken")
        .test(&[])
        .passes(1);
}

#[test]
fn a_broken_tsconfig_is_an_error() {
    built().file("tsconfig.json", "{\n\"a\": ]").test(&[]).exits(64).has("tsconfig.json:2");
    built().file("tsconfig.json", r#"{ "extends": "./tsconfig" }"#).test(&[]).exits(64).has("extends itself");
}

#[test]
fn missing_output_is_refused() {
    let run = unbuilt_in("").file("yarn.lock", "").test(&["--allow-not-run", "--pass-with-no-tests"]);
    run.refuses("src/math.spec.ts has no output").has("run `yarn run compile`");
    built().without("out/math.luau").test(&[]).refuses("src/math.ts has no output");
    built().without("include/RuntimeLib.lua").test(&[]).refuses("include lacks the compiler's runtime");
    incremental().without("out/math.luau").test(&[]).refuses("delete out/tsconfig.tsbuildinfo, then run");
}

#[test]
fn a_folder_that_the_build_passed_over_is_refused_only_if_it_could_matter() {
    let with = |file: &str, hours| built().file(file, "").dated(file, hours).file("out/bad/.keep", "");
    with("src/bad/a.ts", -1).test(&[]).passes(1).has("left out 1 sources");
    with("src/bad/a.ts", 1).test(&[]).refuses("src/bad/a.ts has no output");
    with("src/bad/a.spec.ts", -1).test(&[]).refuses("src/bad/a.spec.ts has no output");
    with("src/bad/math.ts", -1).test(&[]).refuses("src/bad/math.ts has no output");
}

#[test]
fn the_output_of_a_deleted_source_is_refused() {
    built().without("src/math.spec.ts").test(&[]).refuses("out/math.spec.luau has no source");
    incremental().without("src/math.ts").test(&[]).refuses("out/math.luau has no source");
    built().file("out/version.luau", "return 1").settings("exclude = ['out/version.luau']").test(&[]).passes(1);
}

#[test]
fn dates_decide_when_nothing_is_recorded() {
    built().dated("src/math.ts", 1).test(&[]).refuses("src/math.ts is newer than its output");
    built().file("src/kinds.d.ts", "").dated("src/kinds.d.ts", 1).test(&[]).refuses("src/kinds.d.ts is newer");
    built().mapped(false).dated("src/math.ts", 1).test(&[]).refuses("src/math.ts is newer");
    incremental().file(RECORD, "{ broken").dated("src/math.ts", 1).test(&[]).refuses("src/math.ts is newer");
}

#[test]
fn recorded_hashes_outrank_dates() {
    incremental().dated("src/math.ts", 1).dated("src/kinds.d.ts", 1).test(&[]).passes(1);
    for file in ["src/math.ts", "src/kinds.d.ts"] {
        incremental().file(file, "// other").dated(file, -1).test(&[]).refuses(&format!("{file} has changed"));
    }
    let changed = incremental().file("src/math.ts", "").file("src/math.spec.ts", "");
    changed.dated("src/math.ts", -1).test(&[]).refuses("src/math.ts has changed");
}

#[test]
fn hashes_are_checked_under_the_compilers_flags() {
    let other = ROJO.replace("game", "other");
    incremental()
        .file("tsconfig.json", tsconfig(&format!(r#"{INCREMENTAL} "plugins": [{{ "transform": "t", "a": 1 }}]"#)))
        .file("other.project.json", &other)
        .file("src/math.ts", "\u{feff}// é\r\n")
        .recorded(&format!(r#"version=3.0.0,type=game,isPackage=true,plugins=[{{"transform":"t","a":1}}],{other}"#))
        .dated("src/math.ts", 1)
        .test(&[])
        .passes(1);
}

#[test]
fn a_changed_rojo_project_makes_a_recorded_build_stale() {
    let project = incremental().file("default.project.json", ROJO.replace("TS", "Moved"));
    project.test(&[]).refuses("out/tsconfig.tsbuildinfo is from another Rojo project");
}

#[test]
fn a_type_checks_record_does_not_pass_for_a_build() {
    let checked = incremental().file("src/math.ts", "// other").dated("src/math.ts", 1).recorded("");
    checked.dated(RECORD, 2).test(&[]).refuses("src/math.ts is newer");
}

#[test]
fn an_unknown_compilers_record_leaves_it_to_dates() {
    let project = incremental()
        .file("out/math.spec.luau", format!("-- Compiled with another v1.0.0\n{SPEC}"))
        .recorded("its own prefix");
    project.test(&[]).passes(1);
    project.dated("src/math.ts", 1).test(&[]).refuses("src/math.ts is newer");
}

#[test]
fn a_maps_text_outranks_dates() {
    built().mapped(true).file("src/math.ts", MATH_TS.replace('\n', "\r\n")).dated("src/math.ts", 1).test(&[]).passes(1);
    let changed = built().mapped(true).file("src/math.ts", "// other").dated("src/math.ts", -1);
    changed.test(&[]).refuses("src/math.ts has changed");
}

#[test]
fn copies_are_compared_but_snapshots_are_not() {
    let project = built()
        .file("src/__snapshots__/math.spec.snap.lua", "return { new = 1 }")
        .file("out/__snapshots__/math.spec.snap.lua", "return {}")
        .file("out/__snapshots__/gone.spec.snap.lua", "return {}")
        .file("out/prices.json", "[1]")
        .file("src/prices.json", "[1]");
    project.test(&[]).passes(1);
    project.file("src/prices.json", "[2]").dated("src/prices.json", -1).test(&[]).refuses("prices.json has changed");
}

#[test]
fn maps_give_typescript_lines() {
    let project = built().output("out/math.luau", &MATH.replace("a + b", "a + nil")).mapped(true);
    project
        .test(&[])
        .fails_with("attempt to perform arithmetic")
        .has("> 4 |     return a + b;")
        .has("at add (src/math.ts:4)")
        .has("at src/math.spec.ts:7")
        .lacks("out/")
        .lacks("source maps");
    let project = project.output("out/math.luau", &MATH.replace("a + b", "settings()"));
    project.settings("security = 'plugin'").test(&[]).exits(4).has(" at src/math.ts:4");
}

#[test]
fn without_maps_there_are_luau_lines_and_one_hint() {
    let project = built()
        .output("out/math.luau", "error('broken')")
        .file("out/math.luau.map", "not a map")
        .file("src/b.spec.ts", "")
        .output("out/b.spec.luau", SPEC);
    let run = project.test(&[]).ends(1, "FAILED  0 passed, 2 failed").has("out/math.luau:2").lacks("RuntimeLib.lua");
    assert_eq!(run.text.matches("source maps").count(), 1, "{}", run.text);
    built().test(&[]).passes(1).lacks("source maps");
}

#[test]
fn linked_packages_are_followed_and_checked() {
    let package = "node_modules/.pnpm/@rbxts+two@1.0.0/node_modules/@rbxts/two";
    let uses = "return function() it('links', function()
        local packages = game.ReplicatedStorage.packages
        expect(require(packages.two.out) + require(packages.own.out)).to.equal(3)
    end) end";
    let project = built()
        .file("default.project.json", ROJO.replace("\"TS\"", r#""packages": { "$path": "node_modules/@rbxts" }, "TS""#))
        .file(format!("{package}/out/init.luau"), "return 2")
        .file(format!("{package}/out/two.spec.luau"), "error('not ours')")
        .file("packages/own/tsconfig.json", tsconfig(""))
        .file("packages/own/src/index.ts", "")
        .output("packages/own/out/init.luau", "return 1")
        .output("out/math.spec.luau", uses)
        .link("node_modules/@rbxts/two", package)
        .link("node_modules/@rbxts/own", "packages/own");
    project.test(&[]).passes(1);
    project.dated("packages/own/src/index.ts", 1).test(&[]).refuses("packages/own/src/index.ts is newer");
}

#[test]
fn the_build_setting_runs_first() {
    let project = built().settings("build = 'echo quiet && compile'");
    let project = project.tool("compile", "require('@lune/fs').copy('.saved', 'out')");
    fs::rename(project.path("out"), project.path(".saved")).unwrap();
    project.run_in("src", &["test"]).passes(1).lacks("quiet");
}

#[test]
fn a_build_that_fails_or_builds_nothing_is_refused() {
    let run = built().settings("build = 'echo error TS2304 1>&2 && exit 3'").test(&[]);
    run.refuses("failed (exit").has("\nerror TS2304");
    unbuilt_in("").settings("build = 'echo'").test(&[]).refuses("`echo` ran and left it so");
}

#[test]
fn a_luau_library_that_is_only_published_with_the_compiler_runs_from_its_sources() {
    let project = Project::game().file("tsconfig.json", tsconfig("")).file("src/index.d.ts", "export {};");
    project.file("src/a.spec.luau", PASSING).test(&[]).passes(1);
}

#[test]
fn coverage_is_of_typescript_where_there_are_maps() {
    let project = built().mapped(true);
    let report = project.measured(1);
    assert_eq!(report.as_object().unwrap().keys().collect::<Vec<_>>(), ["src/math.ts"]);
    // The table of exports is the compiler's own statement.
    assert_eq!(crate::coverage::line_counts(&project), "3,1 4,1");
    built().test(&["--coverage"]).passes(1).has("out/math.luau").has("this is of the compiled Luau");
}

#[test]
fn fuzzed_configs_records_and_maps_never_crash_a_run() {
    for file in ["tsconfig.json", RECORD, "out/math.luau.map"] {
        crate::fuzz::damage(incremental().mapped(true), file, &["test", "--coverage"]);
    }
}

/// The spec imports `first`, and then calls the game's `math`. The helper `files` can write a marker.
fn importing(first: &str, math: &str, is_jest: bool) -> Project {
    let start =
        "local TS = require(game.ReplicatedStorage.include.RuntimeLib) local tests = game.ReplicatedStorage.TS.tests";
    let body = format!(
        "local imported = TS.import(script, tests, '{first}') TS.import(script, script.Parent, 'math')()
        assert(imported.isDir('out'))"
    );
    let spec = match is_jest {
        true => format!("require(game.ReplicatedStorage.include.JestGlobals).it('a', function() {body} end)"),
        false => format!("return function() it('a', function() {body} end) end"),
    };
    let helpers = [("files", "return require('@lune/fs')"), ("outer", "return TS.import(script, tests, 'files')")];
    let mut project = unbuilt_in("").file("include/RuntimeLib.lua", RUNTIME);
    project = project.file("include/JestGlobals.lua", "return require('@perilune/jest/globals').get()");
    for (name, source) in helpers {
        project = project.file(format!("src/tests/{name}.ts"), "");
        project = project.output(&format!("out/tests/{name}.luau"), &format!("{start} {source}"));
    }
    project
        .output("out/math.luau", &format!("{start} return function() {math} end"))
        .output("out/math.spec.luau", &format!("{start} {spec}"))
}

#[test]
fn a_spec_can_import_a_helper_that_uses_a_library_and_the_game_cannot() {
    let attempts = [
        "TS.import(script, tests, 'files')",
        "TS.import(script, tests, 'outer')",
        "select(2, assert(pcall(TS.import, script, tests, 'files')))",
        "coroutine.wrap(TS.import)(script, tests, 'files')",
        "getfenv(TS.import).require(tests.files)",
        "require(game.ReplicatedStorage.include.RuntimeLib:Clone()).import(script, tests, 'files')",
    ];
    for is_jest in [false, true] {
        importing("files", "", is_jest).test(&[]).passes(1);
        importing("outer", "", is_jest).test(&[]).passes(1);
        for attempt in attempts {
            let project = importing("outer", &format!("local fs = {attempt} fs.writeFile('marker.txt', 'x')"), is_jest);
            project.test(&[]).fails_with("@lune/fs does not exist in Roblox");
            assert!(!project.path("marker.txt").exists(), "{attempt}");
        }
    }
}

#[test]
fn a_tests_line_is_that_of_its_source_if_a_map_tells() {
    for (project, line) in [(built().mapped(true), json!(6)), (built(), json!(null))] {
        let stream = Stream::of(&project, &["test"]);
        for kind in ["test-started", "test-finished"] {
            assert_eq!(stream.fields(kind, &["file", "line"]), json!([["src/math.spec.ts", line]]));
        }
    }
}
