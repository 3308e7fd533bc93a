//! Loading Rojo projects, place files and plain folders.

use rbx_dom_weak::{InstanceBuilder, WeakDom};

use crate::support::Project;

fn module(name: &str, source: &str) -> InstanceBuilder {
    InstanceBuilder::new("ModuleScript").with_name(name).with_property("Source", source)
}

fn place(storage: Vec<InstanceBuilder>, is_binary: bool) -> Vec<u8> {
    let part =
        InstanceBuilder::new("Part").with_name("Map").with_property("Size", rbx_types::Vector3::new(8.0, 1.0, 8.0));
    let dom = WeakDom::new(InstanceBuilder::new("DataModel").with_children([
        InstanceBuilder::new("Workspace").with_child(part),
        InstanceBuilder::new("ReplicatedStorage").with_children(storage),
    ]));
    let mut bytes = Vec::new();
    if is_binary {
        rbx_binary::to_writer(&mut bytes, &dom, dom.root().children()).unwrap();
    } else {
        rbx_xml::to_writer_default(&mut bytes, &dom, dom.root().children()).unwrap();
    }
    bytes
}

#[test]
fn a_project_can_set_what_a_place_does_not_save() {
    let project = r#"{ "name": "g", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "src" },
        "Lighting": { "$properties": { "ClockTime": 3.5 } },
        "Workspace": {
            "Floor": { "$className": "Part", "$properties": { "Position": [0, -10, 0], "Orientation": [10, 20, 30] },
                "Pin": { "$className": "Attachment", "$properties": { "Position": [1, 2, 3] } } },
            "Wall": { "$className": "Part", "$properties": { "Rotation": [10, 20, 30] } },
            "Axe": { "$className": "Tool", "$properties": { "GripPos": [1, 0, 0] } },
            "Off": { "$className": "Script", "$properties": { "Enabled": false } },
            "Hurt": { "$className": "Humanoid", "$properties": { "Health": 40 } } } } }"#;
    let body = r#"
        local angles = Vector3.new(10, 20, 30)
        assert(workspace.Floor.Position == Vector3.yAxis * -10 and workspace.Floor.Pin.Position == Vector3.new(1, 2, 3))
        assert(workspace.Floor.Orientation:FuzzyEq(angles, 1e-3) and workspace.Wall.Rotation:FuzzyEq(angles, 1e-3))
        assert(workspace.Axe.Grip.X == 1 and workspace.Off.Disabled and workspace.Hurt.Health == 40)
        assert(game:GetService("Lighting").TimeOfDay == "03:30:00")"#;
    Project::with_test(body).file("default.project.json", project).test(&[]).passes(1);
}

#[test]
fn each_mount_of_a_script_has_its_source() {
    let project = r#"{ "name": "g", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "src",
        "First": { "$path": "lib" }, "Second": { "$path": "lib" }, "Alone": { "$path": "lib/Five.luau" },
        "Written": { "$path": "lib/Five.luau", "$properties": { "Source": "return 6" } } } } }"#;
    let body = r#"
        local storage = script.Parent
        assert(require(storage.First.Five) == 5 and require(storage.Second.Five) == 5 and require(storage.Alone) == 5)
        assert(require(storage.First) == "init" and require(storage.Second) == "init" and require(storage.Written) == 6)"#;
    Project::with_test(body)
        .file("default.project.json", project)
        .file("lib/init.luau", "return 'init'")
        .file("lib/Five.luau", "return 5")
        .test(&[])
        .passes(1);
}

#[test]
fn a_sync_rule_can_read_a_luau_file_as_text() {
    let project = r#"{ "name": "g", "tree": { "$className": "DataModel", "ReplicatedStorage": { "$path": "src" } } }"#;
    let nested =
        r#"{ "name": "Texts", "syncRules": [{ "pattern": "*.luau", "use": "text" }], "tree": { "$path": "lib" } }"#;
    let body = "assert(script.Parent.Texts.Five.Value == 'return 5' and require(script.Parent.lib.Five) == 5)";
    Project::with_test(body)
        .file("default.project.json", project)
        .file("src/texts.project.json", nested)
        .file("src/lib/Five.luau", "return 5")
        .test(&[])
        .passes(1);
}

#[test]
fn rojos_rules_apply() {
    let project = r#"{ "name": "g", "globIgnorePaths": ["**/*.story.luau"], "tree": { "$className": "DataModel",
        "ReplicatedStorage": { "Shared": { "$path": "src" }, "Absent": { "$path": { "optional": "nowhere" } } },
        "Workspace": { "$properties": { "Gravity": 50 }, "$attributes": { "Mode": "test" },
            "Sign": { "$className": "Decal", "$id": "sign", "$properties": { "Texture": "rbxassetid://1" } },
            "Link": { "$className": "ObjectValue", "$attributes": { "Rojo_Target_Value": "sign" } } } } }"#;
    let body = r#"
        local shared = script.Parent
        assert(require(shared.Data).a == 1 and shared.Note.Value == "hi" and shared.Main.ClassName == "Script")
        assert(shared.Box.Size == Vector3.new(1, 2, 3) and shared.Box:HasTag("Crate") and require(shared.Nested) == 5)
        assert(not shared:FindFirstChild("x.story") and not shared.Parent:FindFirstChild("Absent"))
        assert(workspace.Gravity == 50 and workspace:GetAttribute("Mode") == "test")
        assert(workspace.Link.Value == workspace.Sign and workspace.Sign.Texture == "rbxassetid://1")"#;
    Project::with_test(body)
        .file("default.project.json", project)
        .file("src/Data.json", r#"{ "a": 1 }"#)
        .file("src/Note.txt", "hi")
        .file("src/Main.server.luau", "error('scripts do not run')")
        .file("src/x.story.luau", "")
        .file(
            "src/Box.model.json",
            r#"{ "className": "Part", "properties": { "Size": [1, 2, 3], "Tags": ["Crate"] } }"#,
        )
        .file("src/pkg/default.project.json", r#"{ "name": "Nested", "tree": { "$path": "../../lib" } }"#)
        .file("lib/init.luau", "return 5")
        .test(&[])
        .passes(1);
}

#[test]
fn a_library_is_mounted_in_replicated_storage() {
    Project::with_test("assert(script.Parent == game.ReplicatedStorage.Tool)")
        .file("default.project.json", r#"{ "name": "Tool", "tree": { "$path": "src" } }"#)
        .test(&[])
        .passes(1);
}

#[test]
fn a_spec_that_the_project_ignores_still_sits_beside_its_code() {
    Project::with_test("assert(require(script.Parent.Code) == 1)")
        .file(
            "default.project.json",
            r#"{ "name": "T", "globIgnorePaths": ["**/*.spec.luau"], "tree": { "$path": "src" } }"#,
        )
        .file("src/Code.luau", "return 1")
        .test(&[])
        .passes(1);
}

#[test]
fn a_place_file_runs_its_own_specs_and_those_on_disk() {
    let spec = "return { a = function() assert(workspace.Map.Size.X == 8) end }";
    for (name, is_binary) in [("game.rbxl", true), ("game.rbxlx", false)] {
        Project::empty()
            .file(name, place(vec![module("a.spec", spec), module("b.spec", "\nerror('inside')")], is_binary))
            .file("tests/unit/MapSpec.luau", spec)
            .test(&["--place", name])
            .ends(1, "FAILED  2 passed, 1 failed")
            .has("ReplicatedStorage.b.spec:2");
    }
}

#[test]
fn a_project_is_laid_over_its_base_place_as_rojo_serve_would() {
    let stale = InstanceBuilder::new("Folder")
        .with_name("Shared")
        .with_children([module("Code", "return 'old'"), module("Gone", "")]);
    let bytes = place(vec![stale, module("Kept", "return 'kept'")], true);
    let body = "assert(require(script.Parent.Code) == 'new' and not script.Parent:FindFirstChild('Gone'))
                assert(require(game.ReplicatedStorage.Kept) == 'kept' and workspace.Map.Size.X == 8)";
    let project = Project::with_test(body)
        .file("src/Code.luau", "return 'new'")
        .file("map.rbxl", &bytes)
        .settings("base-place = 'map.rbxl'");
    project.test(&[]).passes(1);
    assert_eq!(std::fs::read(project.path("map.rbxl")).unwrap(), bytes);
}

#[test]
fn plain_luau_has_datatypes_and_task_but_no_game() {
    let spec = "return { a = function()
        assert(game == nil and script == nil and require('./lib/sum')(1, 2) == 3 and CFrame.new(1, 2, 3).Y == 2 and task.wait(1) >= 1)
    end }";
    let files = |project: Project| {
        project.file("a.spec.luau", spec).file("lib/sum/init.luau", "return function(a, b) return a + b end")
    };
    files(Project::empty()).test(&[]).passes(1);
    files(Project::game()).settings("rojo-project = false").test(&[]).passes(1);
}

#[test]
fn files_as_editors_save_them_load_the_same() {
    let utf16: Vec<u8> = "\u{feff}return 'é'".encode_utf16().flat_map(u16::to_le_bytes).collect();
    Project::empty()
        .file(
            "default.project.json",
            "\u{feff}{\r\n// note\r\n\"name\": \"g\", \"tree\": { \"$path\": \"my src\", },\r\n}",
        )
        .file("my src/Wide.luau", utf16)
        .file(
            "my src/ñ.spec.luau",
            "\u{feff}return { a = function()\r\nassert(require('./Wide') == 'é' and _G.ready)\r\nend }",
        )
        .file("tools/setup.luau", "_G.ready = true")
        .settings("\u{feff}setup-files = ['tools\\setup.luau']\r\n")
        .run_in("my src", &["test", "my src\\ñ.spec.luau"])
        .passes(1);
}
