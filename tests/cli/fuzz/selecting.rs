//! After any edit, `--affected-since` and `--watch` run every spec that a full run fails.
//!
//! Each seed makes a game whose modules require one another in arbitrary ways. Each spec looks at the project
//! in one way, and fails if it sees anything but what it saw at first.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use super::{Mutator, seeds};
use crate::support::Project;
use crate::watch::Watching;

const MODULES: usize = 6;

/// Each requires the module `src/Lib/M#`, from a script in `src/Lib` or `src/Specs`.
const REQUIRES: [&str; 14] = [
    "require(script.Parent.Parent.Lib.M#)",
    "require(script.Parent.Parent.Lib:WaitForChild('M#', 1) :: any)",
    "require(script.Parent.Parent.Lib['\\x4D#'])",
    "require '../Lib/M#'",
    "require('@game/ReplicatedStorage/Shared/Lib/M#')",
    "require('@alias#')",
    "require(script.Parent.Parent.Lib['M'..#])",
    "require(`../Lib/M{#}`)",
    "require(script.Parent.Parent.Lib:FindFirstChild('M0' and 'M' .. #))",
    "select(2, assert(pcall(require, script.Parent.Parent.Lib['M' .. #])))",
    "(function(Lib) return require(Lib.M0) end)({ M0 = script.Parent.Parent.Lib['M' .. #] })",
    "(function() local Lib = script.Parent Lib = { M0 = Lib.Parent.Lib['M' .. #] } return require(Lib.M0) end)()",
    "require(script.Parent.Parent.Lib['M' .. #]:Clone())",
    "getfenv()['require'](script.Parent.Parent.Lib['M' .. #])",
];

/// Each gives a number.
const LOOKS: [&str; 15] = [
    "#Shared.Items:GetChildren()",
    "#Shared.Specs:GetDescendants()",
    "if Shared.Items:FindFirstChild('Axe') then 1 else 0",
    "if pcall(require, '../Items/Axe') then 1 else 0",
    "Shared.Items:GetAttribute('size') or 0",
    "require(Shared.Data.prices).sword",
    "#Shared.Data.motto.Value",
    "#Shared.Data.Crate:GetChildren()",
    "#game.ReplicatedStorage:GetChildren()",
    "_G.fromSetup",
    "require('@perilune').world.boot() or task.wait() and _G.fromScript",
    "#require('@lune/fs').readDir('data')",
    "#require('@lune/fs').readFile('data/a.md')",
    "if require('@lune/fs').isFile('missing/b.png') then 1 else 0",
    "#require('@lune/fs').readFile('src/Items/Sword.luau')",
];

const GAME: &str = r#"{ "name": "game", "tree": { "$className": "DataModel",
    "ReplicatedStorage": { "Shared": { "$path": "src" }, "Dev": { "$path": "DevPackages" } },
    "ServerScriptService": { "$path": "server" } } }"#;
const PASSING: &str = "return { test = function() end }";

enum Edit {
    Write(&'static str, &'static str),
    Replace(&'static str, &'static str, &'static str),
    Rename(&'static str, &'static str),
    Remove(&'static str),
    AddFolder(&'static str),
}

/// In a path, `#` stands for the number of some module.
const EDITS: [Edit; 32] = [
    Edit::Replace("src/Lib/M#.luau", "return 1", "return 2"),
    Edit::Replace("src/Lib/M#.luau", "return 1", "return 3"),
    Edit::Write("src/Lib/M#.luau", "return ("),
    Edit::Remove("src/Lib/M#.luau"),
    Edit::Rename("src/Lib/M#.luau", "src/Lib/Other.luau"),
    Edit::Write("src/Items/Axe.luau", "return 1"),
    Edit::Write("src/Items/Sword.luau", "return 100"),
    Edit::Rename("src/Items", "src/Things"),
    Edit::AddFolder("src/Items/Axe"),
    Edit::Write("src/Items/init.meta.json", r#"{ "attributes": { "size": 3 } }"#),
    Edit::Write("src/Specs/new.spec.luau", PASSING),
    Edit::Write("src/Items/Axe/new.spec.luau", PASSING),
    Edit::Remove("src/Specs/look0.spec.luau"),
    Edit::Replace("src/Data/prices.json", "1", "2"),
    Edit::Write("src/Data/motto.txt", "longer"),
    Edit::Replace("src/Data/Crate.model.json", "[]", r#"[{ "name": "Lid", "className": "Folder" }]"#),
    Edit::Replace("default.project.json", r#""Dev":"#, r#""More": { "$className": "Folder" }, "Dev":"#),
    Edit::Replace(".luaurc", "Lib/M", "Lib/N"),
    Edit::Write("perilune.toml", ""),
    Edit::Replace("setup.luau", "1", "2"),
    Edit::Replace("server/Main.server.luau", "= 1", "= 2"),
    Edit::Replace("src/Jest/Setup/prepare.luau", "= 1", "= 2"),
    Edit::Write("src/Jest/jest.config.luau", "return {}"),
    Edit::Replace("src/Jest/__snapshots__/a.spec.snap.lua", "\n1", "\n2"),
    Edit::Remove("src/Jest/__snapshots__/a.spec.snap.lua"),
    Edit::Replace("src/Ez/Shop.spec.luau", "true", "false"),
    Edit::Write("src/Ez/Shop.spec.luau", "require(game.ReplicatedStorage.Dev.JestGlobals).it('a', function() end)"),
    Edit::Remove("src/Ez/Shop.spec.luau"),
    Edit::Remove("src/Ez/Shop/a.spec.luau"),
    Edit::Write("data/b.dat", "1"),
    Edit::Write("data/a.md", "longer"),
    Edit::Write("missing/b.png", "1"),
];

/// For a game in which a focus hides a failing spec.
const FOCUS_EDITS: [Edit; 4] = [
    Edit::Replace("src/Ez/focus.spec.luau", "itFOCUS", "it"),
    Edit::Write("src/Ez/focus.spec.luau", "--[[\nitFOCUS ]] return function() it('a', function() end) end"),
    Edit::Remove("src/Ez/focus.spec.luau"),
    Edit::Write("src/Ez/Wanted.luau", "return false"),
];

impl Edit {
    fn make(&self, project: &Project, random: &mut Mutator) -> String {
        let (Self::Write(name, _)
        | Self::Replace(name, ..)
        | Self::Rename(name, _)
        | Self::Remove(name)
        | Self::AddFolder(name)) = self;
        let name = name.replace('#', &random.below(MODULES).to_string());
        let path = project.path(&name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match self {
            Self::Write(_, text) => fs::write(path, text),
            Self::Replace(_, old, new) => fs::write(path, project.read(&name).replace(old, new)),
            Self::Rename(_, to) => fs::rename(path, project.path(to)),
            Self::Remove(_) => fs::remove_file(path),
            Self::AddFolder(_) => fs::create_dir(path),
        }
        .unwrap();
        name
    }
}

fn game(random: &mut Mutator) -> Project {
    let aliases: Vec<_> = (0..MODULES).map(|number| format!(r#""alias{number}": "./src/Lib/M{number}""#)).collect();
    let mut project = Project::with_jest()
        .file("default.project.json", GAME)
        .file(".luaurc", format!(r#"{{ "aliases": {{ {} }} }}"#, aliases.join(", ")))
        .settings("setup-files = ['setup.luau']")
        .file("setup.luau", "_G.fromSetup = 1 return nil")
        .file("server/Main.server.luau", "_G.fromScript = 1")
        .file("tests/e2e/server/BootSpec.luau", "return { test = function() assert(_G.fromScript == 1) end }")
        .file("src/Items/Sword.luau", "return 1")
        .file("src/Data/prices.json", r#"{ "sword": 1 }"#)
        .file("src/Data/motto.txt", "hi")
        .file("src/Data/Crate.model.json", r#"{ "className": "Folder", "children": [] }"#)
        .file("data/a.md", "1")
        .file("src/Jest/jest.config.luau", "return { setupFiles = script.Parent.Setup:GetChildren() }")
        .file("src/Jest/Setup/prepare.luau", "_G.fromJest = 1 return nil")
        .jest_spec("src/Jest/a.spec.luau", "it('a', function() expect(_G.fromJest).toMatchSnapshot() end)")
        .file("src/Ez/Shop.spec.luau", "return function() beforeAll(function(c) c.ready = true end) end")
        .file("src/Ez/Shop/a.spec.luau", "return function() it('a', function(c) _G.first = assert(c.ready) end) end")
        .file("src/Ez/Shop/b.spec.luau", "return function() it('b', function() assert(_G.first) end) end");
    for number in 0..MODULES {
        // A copy has no parent to start from, so only specs make one.
        let forms = &REQUIRES[..REQUIRES.len() - 2];
        let needed = (number > 0 && random.below(2) == 0).then(|| random.below(number).to_string());
        let rest = needed.map_or("0".into(), |needed| random.pick(forms).replace('#', &needed));
        project = project.file(format!("src/Lib/M{number}.luau"), format!("return 1 + {rest}"));
    }
    let mut number_for = |form: &str| if form.contains("Clone") { 0 } else { random.below(MODULES) };
    let requires = REQUIRES.map(|form| form.replace('#', &number_for(form).to_string()));
    let looks: Vec<_> = LOOKS.map(str::to_owned).into_iter().chain(requires).collect();
    let with_specs = |mut project: Project, check: &dyn Fn(&str) -> String| {
        for (position, look) in looks.iter().enumerate() {
            let path = format!("src/Specs/look{position}.spec.luau");
            let body = format!("local Shared = script.Parent.Parent local seen = {look} {}", check(&path));
            project = project.file(path, format!("return {{ test = function() {body} end }}"));
        }
        project
    };
    let project = with_specs(project, &|_| "print(seen)".into());
    project.test(&["--gameOutput", ".perilune/seen.json"]).exits(0);
    let printed = project.json(".perilune/seen.json");
    let seen =
        |path: &str| printed.as_array().unwrap().iter().find(|it| it["file"] == path).unwrap()["message"].clone();
    with_specs(project, &|path| format!("assert(seen == {})", seen(path).as_str().unwrap())).env("CI", "1")
}

/// The names of the specs that a report shows as failed.
fn failures(report: &str) -> BTreeSet<&str> {
    let names = report.lines().filter_map(|line| line.trim_start().strip_prefix("FAIL "));
    names.map(|name| name.split(" › ").next().unwrap().trim()).collect()
}

/// Makes each edit and undoes it. Gives how many made some spec fail.
fn check(seed: u64, project: Project, edits: &[Edit], random: &mut Mutator) -> usize {
    let project = project.committed();
    let watching = Watching::start(&project);
    watching.round("PASS ");
    let mut harmful = 0;
    for edit in edits {
        let context = format!("seed {seed}, after a change to {}", edit.make(&project, random));
        let (full, affected) = (project.test(&[]), project.test(&["--affected-since", "HEAD"]));
        let expected = failures(&full.text);
        assert!(expected.is_subset(&failures(&affected.text)), "{context}:\n{}\n{}", full.text, affected.text);
        if !expected.is_empty() {
            harmful += 1;
            watching.round_where(&format!("{expected:?}, {context}"), |round| expected.is_subset(&failures(round)));
        }
        for undo in ["checkout -q .", "clean -qfd"] {
            assert!(
                Command::new("git").args(undo.split(' ')).current_dir(project.path("")).status().unwrap().success()
            );
        }
        if !expected.is_empty() {
            watching.round("\nPASS ");
        }
    }
    harmful
}

#[test]
fn selecting_runs_every_spec_that_a_full_run_fails() {
    for seed in seeds(1) {
        let random = &mut Mutator::new(seed);
        // An edit to a module that no spec needs breaks nothing.
        assert!(check(seed, game(random), &EDITS, random) >= EDITS.len() - 6);
    }
}

#[test]
fn selecting_runs_the_specs_that_a_focus_had_skipped() {
    let focus = "return function() (if require(script.Parent.Wanted) then itFOCUS else it)('a', function() end) end";
    let project = Project::game()
        .file("src/Ez/focus.spec.luau", focus)
        .file("src/Ez/Wanted.luau", "return true")
        .file("src/hidden.spec.luau", "return function() it('fails', function() error('no') end) end");
    assert_eq!(check(0, project, &FOCUS_EDITS, &mut Mutator::new(0)), FOCUS_EDITS.len());
}
