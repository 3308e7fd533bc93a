//! Each block of code in the manual is run or loaded, in a game made of the projects in `examples/`.

use serde_json::json;

use super::pages::{self, Block, captures, root};
use crate::support::Project;

/// What `docs/specs.md` says that a fragment has in scope.
const PRELUDE: &str = "local ReplicatedStorage = game:GetService('ReplicatedStorage') \
    local Perilune = require(ReplicatedStorage.Perilune) \
    local expect, network, world = Perilune.expect, Perilune.network, Perilune.world";

const CHEST: &str = "
local chest = Instance.new('Part')
chest.Name, chest.Anchored, chest.Parent = 'Chest', true, workspace
Instance.new('ProximityPrompt', chest).Triggered:Connect(function(player) player:SetAttribute('Keys', 1) end)";

const MAKE_MAP: &str = "
local roblox = require('@lune/roblox')
local place = roblox.Instance.new('DataModel')
roblox.Instance.new('Model', place:GetService('Workspace')).Name = 'Lobby'
roblox.Instance.new('ModuleScript', place:GetService('ServerScriptService')).Name = 'Version'
require('@lune/fs').writeFile('Map.rbxl', roblox.serializePlace(place))";

fn game() -> Project {
    let example = |path: &str| json!({ "$path": root().join("examples").join(path) });
    let remote = json!({ "$className": "RemoteEvent" });
    let project = json!({ "name": "manual", "tree": {
        "$className": "DataModel",
        "ReplicatedStorage": { "$path": "others", "Shared": example("wallet/src"), "Strike": remote, "BuySword": remote },
        "ServerScriptService": {
            "Duel": example("duel/src/server"), "Shop": example("shop/src"), "Chest": { "$path": "Chest.server.luau" },
        },
    }});
    Project::copy_of("examples/scripts")
        .file("default.project.json", project.to_string())
        .file("Chest.server.luau", CHEST)
        // What the setup files of other people's suites call.
        .file("others/Roact.luau", "return { setGlobalConfig = table.freeze }")
        .file("others/Rojo/Plugin/Settings.luau", "return { set = rawset }")
}

/// A block is a script if its first line names a file in `lune/`, a spec if it returns a table, and else one test's body.
fn run_luau(code: &str) {
    let project = game();
    if let [script] = captures(r"\A-- (lune/\S+)", code)[..] {
        project.run_with_input(&["run", "-"], MAKE_MAP).exits(0);
        project.file(script, code).run_in("", &["run", script]).exits(0);
        return;
    }
    let is_spec = code.lines().any(|line| line == "return {");
    let spec = if is_spec { code.into() } else { format!("{PRELUDE} return {{ example = function() {code} end }}") };
    let run = project.file("tests/ExampleSpec.luau", spec).test(&["tests/ExampleSpec.luau"]).lacks("WARN");
    match captures("-- (needs the engine: .+)", code)[..] {
        [gap] => run.exits(4).has(gap),
        _ => run.exits(0),
    };
}

/// Gives the exit code, which is 4 if the settings were accepted and then found no spec or no program.
fn load_settings(toml: &str) -> Option<i32> {
    let project = Project::game().settings(toml).env("PATH", "");
    let project = captures(r#""([\w/.]+\.luau)""#, toml).iter().fold(project, |project, path| project.file(path, ""));
    let game = project.read("default.project.json");
    let run = project.file("test.project.json", game).run_in("", &["list"]);
    println!("{}", run.text);
    run.code
}

fn check_settings(toml: &str) {
    assert!(matches!(load_settings(toml), Some(0 | 4)), "{toml}");
}

fn load_project(json: &str) {
    let project = Project::game().file("default.project.json", json);
    project.run_in("", &["init"]).exits(0);
    project.test(&[]).exits(0);
}

fn check_quoted(code: &str) {
    let squeeze = |text: &str| text.replace(char::is_whitespace, "");
    let is_in = |file: &String| squeeze(&pages::read(file)).contains(&squeeze(code));
    assert!(pages::files_in("src", ".rs").iter().any(is_in), "no file has this code");
}

#[test]
fn every_block_runs() {
    for Block { place, language, code } in pages::all().into_iter().flat_map(|page| page.blocks) {
        println!("{place}");
        match language.as_str() {
            "lua" | "luau" => run_luau(&code),
            "toml" => check_settings(&code),
            "json" => load_project(&code),
            "rust" => check_quoted(&code),
            // `commands.rs` takes the first, and `.ci/run` compiles the second. The third is output or a diagram.
            "sh" | "ts" | "text" => {}
            _ => panic!("{place}: nothing checks a block of {language:?}"),
        }
    }
}

#[test]
fn every_setting_in_a_sentence_is_accepted() {
    for page in pages::all() {
        println!("{}", page.path);
        let is_setting = |span: &&String| !captures("^([a-z0-9.-]+) = ", span).is_empty();
        page.spans().iter().filter(is_setting).for_each(|span| check_settings(span));
    }
    assert_eq!(load_settings("test-timeuot = 1"), Some(64));
}

#[test]
fn the_table_of_settings_has_every_key() {
    let schema: serde_json::Value = serde_json::from_str(&pages::read("types/perilune.schema.json")).unwrap();
    let page = pages::read("docs/settings.md");
    let listed = captures(r"`\[*([a-z0-9-]+)", &page);
    for key in schema["properties"].as_object().unwrap().keys() {
        assert!(listed.contains(&key.as_str()), "docs/settings.md lacks {key}");
    }
}
