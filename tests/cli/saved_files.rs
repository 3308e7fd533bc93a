//! Files as people save them give the same result as clean ones, or an error that names them.

use rbx_binary::{CompressionType, Serializer};
use rbx_dom_weak::{InstanceBuilder, WeakDom};

use crate::support::Project;

const IS_MOUNTED: &str = "return { a = function() assert(script.Parent.Name == 'Shared') end }";

fn mounting(path: &str) -> Project {
    let shared = serde_json::json!({ "Shared": { "$path": path } });
    let project =
        format!(r#"{{ "name": "g", "tree": {{ "$className": "DataModel", "ReplicatedStorage": {shared} }} }}"#);
    Project::empty().file("default.project.json", project)
}

#[test]
fn every_kind_of_text_file_may_have_a_mark_and_crlf() {
    let body = "local folder = script.Parent
        assert(require(folder.j).a + require(folder.t).a + require(folder.y).a + require('@s/m') == 4)
        assert(folder.x.Value == 'a' and folder.p:IsA('Part') and folder.f:IsA('Folder') and folder:GetAttribute('a'))
        expect({ 2 }).toMatchSnapshot()";
    let files = [
        ("src/j.json", "{ // note\n\"a\": 1,\n}"),
        ("src/t.toml", "a = 1\n"),
        ("src/y.yml", "a: 1\n"),
        ("src/x.txt", "a"),
        ("src/m.luau", "return #[[\n\n]]"),
        ("src/p.model.json", "{ \"className\": \"Part\" }\n"),
        ("src/f.rbxmx", "<roblox version=\"4\">\n<Item class=\"Folder\" referent=\"a\"></Item>\n</roblox>"),
        ("src/init.meta.json", "{ \"attributes\": { \"a\": true } }\n"),
        ("src/__snapshots__/a.spec.snap.lua", "return { ['a 1'] = [=[\n\nTable {\n  2,\n}\n]=] }\n"),
        (".luaurc", "{ \"aliases\": { \"s\": \"src\", }, // note\n}"),
        (".gitignore", "junk\n"),
        ("junk/b.spec.luau", "error('ignored')"),
        ("wally.toml", "[dev-dependencies]\nJestGlobals = \"jsdotlua/jest-globals@3.10.0\"\n"),
    ];
    let project = Project::with_jest().jest_spec("src/a.spec.luau", &format!("it('a', function() {body} end)"));
    let saved = |project: Project, (path, text): (&str, &str)| {
        project.file(path, format!("\u{feff}{}", text.replace('\n', "\r\n")))
    };
    files.into_iter().fold(project, saved).env("CI", "1").test(&[]).passes(1);
}

#[test]
fn a_source_has_line_feeds_however_its_lines_end() {
    for ending in ["\r", "\r\n", "\r\r\n"] {
        Project::with_test(r#"assert(script.Parent.Lines.Source == "-- a\nreturn 1\n")"#)
            .file("src/Lines.luau", format!("-- a{ending}return 1{ending}"))
            .settings("security = 'plugin'")
            .test(&[])
            .passes(1);
    }
}

#[test]
fn a_mounted_spec_runs_once_however_its_path_is_written() {
    for path in ["src\\a", ".\\src\\a\\", "./src/a/", "src/../src/a"] {
        mounting(path).file("src/a/a.spec.luau", IS_MOUNTED).test(&[]).passes(1);
    }
}

#[test]
fn a_path_in_another_case_is_the_same_folder_where_the_disk_says_so() {
    let project = mounting("Src").file("src/a/init.luau", "return 1").file("src/a.spec.luau", IS_MOUNTED);
    // Where case matters, a link that no search follows stands for such a disk.
    let project =
        if project.path("Src").exists() { project } else { project.link("Src", "src").file(".gitignore", "Src") };
    project.test(&[]).passes(1);
}

#[test]
fn filters_and_settings_take_windows_separators_and_any_script() {
    let project = mounting("src")
        .file("src/[x] 日本 {y}/é #%.spec.luau", "return { a = function() end }")
        .file("src/b/b.spec.luau", "return { b = function() end }")
        .file("src/old/c.spec.luau", "error('excluded')")
        .settings("exclude = ['src\\old\\**']");
    project.test(&[]).passes(2);
    project.test(&["src\\[x] 日本 {y}"]).passes(1);
    project.run_in("src", &["test", ".\\b\\"]).passes(1);
    project.test(&["--testPathPattern", r"src\\b"]).passes(1);
}

#[test]
fn a_cut_foreign_or_damaged_model_is_named() {
    let (dom, mut whole) = (WeakDom::new(InstanceBuilder::new("Folder")), Vec::new());
    Serializer::new().compression_type(CompressionType::None).serialize(&mut whole, &dom, &[dom.root_ref()]).unwrap();
    let damaged = |at: usize| [&whole[..at], &[127; 4], &whole[at + 4..]].concat();
    let (huge_count, unknown_parent) = (damaged(20), damaged(whole.len() - 29));
    for bytes in [&[], &whole[..whole.len() / 2], b"\x89PNG\r\n", &huge_count, &unknown_parent] {
        let project = Project::with_test("").file("src/m.rbxm", bytes);
        project.test(&[]).exits(64).has("src/m.rbxm: this is not a whole Roblox model");
        project.test(&["--place", "src/m.rbxm"]).exits(64).has("src/m.rbxm: this is not a whole Roblox place");
    }
    let with = |path, text| Project::with_test("").file(path, text).test(&[]).exits(64);
    with("src/m.rbxmx", "<roblox version=\"4\"><Item").has("src/m.rbxmx: this is not a whole Roblox model");
    with("src/m.rbxm", "<roblox version=\"4\"></roblox>").has("src/m.rbxm");
    for path in ["src/m.rbxm", "src/m.rbxmx", "src/m.luau"] {
        with(path, "version https://git-lfs.github.com/spec/v1\r\n").has(path).has("git lfs pull");
    }
}

#[test]
fn a_path_that_cannot_be_mounted_says_why() {
    let run = |project: Project| project.file("a.spec.luau", IS_MOUNTED).test(&[]).exits(64);
    run(mounting("a.png").file("a.png", "")).has(r#"$path "a.png" is no kind of file that Rojo reads"#);
    let other = r#"{ "name": "o", "tree": { "$path": "default.project.json" } }"#;
    run(mounting("o.project.json").file("o.project.json", other)).has("default.project.json: this project includes");
    #[cfg(unix)]
    run(mounting("loop").link("loop", "loop")).has(r#"$path "loop" is a link that leads nowhere"#);

    for (path, manifest, text, command) in [
        ("roblox_packages", "pesde.toml", "[dependencies]\na = { name = 'a/b', version = '1' }", "pesde install"),
        ("node_modules/@rbxts", "package.json", r#"{ "dependencies": { "@rbxts/t": "1" } }"#, "npm install"),
        ("vendor/x/src", ".gitmodules", "[submodule \"x\"]\n\tpath = vendor/x\n", "git submodule update --init"),
    ] {
        run(mounting(path).file(manifest, text)).has(path).has(command);
    }
}

#[test]
fn a_project_can_place_an_attachment_in_the_world() {
    let project = r#"{ "name": "g", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "src" },
        "Workspace": { "Wall": { "$className": "Part",
            "$properties": { "Anchored": true, "Position": [0, 5, 0], "Orientation": [0, 90, 0] },
            "Pin": { "$className": "Attachment",
                "$properties": { "WorldPosition": [1, 2, 3], "WorldOrientation": [10, 20, 30] } } } } } }"#;
    let body = "local pin = workspace.Wall.Pin
        assert(pin.Position:FuzzyEq(Vector3.new(-3, -3, 1), 1e-3) and pin.WorldPosition:FuzzyEq(Vector3.new(1, 2, 3), 1e-3))
        assert(pin.WorldOrientation:FuzzyEq(Vector3.new(10, 20, 30), 1e-3))";
    Project::with_test(body).file("default.project.json", project).test(&[]).passes(1);
}
