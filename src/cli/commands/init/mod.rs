//! `perilune init`: settings, example specs and types, and on request a workflow and a launcher.
//!
//! The files come from `templates/`, and the settings from what `config::foreign` makes of another runner's. `writer`
//! saves each one, and `luaurc` adds the aliases that an editor needs to find the types.

mod luaurc;
mod writer;

use std::path::Path;

use clap::Args;
use include_dir::{Dir, include_dir};

use crate::cli::exit::Exit;
use crate::config::foreign::{self, LAUNCHERS, Translation};
use crate::config::{self, FILE_NAME, Problem, ProjectChoice, Settings, read_text};
use writer::Writer;

const TYPES_FOLDER: &str = ".perilune-types";
const WORKFLOW: &str = ".github/workflows/perilune.yml";
const LAUNCHER: &str = include_str!("templates/launcher.luau");

static LIBRARY_TYPES: [(&str, Dir); 3] = [
    ("lune", include_dir!("$CARGO_MANIFEST_DIR/types/lune")),
    ("lute", include_dir!("$CARGO_MANIFEST_DIR/types/lute")),
    ("std", include_dir!("$CARGO_MANIFEST_DIR/types/std")),
];

const EXAMPLES: &str = "\
Examples:
  perilune init                          settings, example specs and types
  perilune init --workflow --launcher    also run on GitHub, and through `lune run test`";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Init {
    /// Write a GitHub workflow that runs the tests
    #[arg(long)]
    workflow: bool,

    /// Make `lune run test` run perilune, and keep a copy of the script that it ran before
    #[arg(long)]
    launcher: bool,

    /// Replace the example specs, the types and the workflow if they exist
    #[arg(long)]
    force: bool,
}

impl Init {
    pub fn run(self) -> Result<Exit, Problem> {
        let current = crate::cli::current_folder()?;
        let root = config::find_root(&current);
        // Nothing is written unless the settings can be read.
        let settings = Settings::load(&root)?;
        let writer = Writer { root: &root, replaces: self.force };
        write_settings(&writer)?;

        let has_game = settings.place.is_some()
            || matches!(settings.rojo_project, ProjectChoice::File(_))
            || settings.rojo_project == ProjectChoice::Automatic && !foreign::rojo_projects(&root).is_empty();
        writer.write(settings.unit_folder.join("ExampleSpec.luau"), include_str!("templates/ExampleSpec.luau"))?;
        if has_game {
            let file = settings.unit_folder.join("ExampleNetworkSpec.luau");
            writer.write(file, include_str!("templates/ExampleNetworkSpec.luau"))?;
        }
        write_types(&writer)?;

        if self.workflow || !root.join(WORKFLOW).exists() && writer.offers("a GitHub workflow", "--workflow") {
            writer.write(WORKFLOW, &workflow(&root))?;
        }
        let launcher = launcher_path(&root);
        let is_ours = read_text(&root.join(launcher)).is_ok_and(|text| text == LAUNCHER);
        if !is_ours && (self.launcher || writer.offers("a launcher for `lune run test`", "--launcher")) {
            write_launcher(&writer, launcher)?;
        }
        writer.say("next, run `perilune test`");
        Ok(Exit::Success)
    }
}

/// An existing file holds the user's own choices, so not even `--force` replaces it.
fn write_settings(writer: &Writer) -> Result<(), Problem> {
    if writer.root.join(FILE_NAME).exists() {
        writer.say(&format!("kept {FILE_NAME}"));
        return Ok(());
    }
    let Translation { mut table, sources, notes } = Translation::of_all(&foreign::Reader::new(writer.root), None)?;
    if foreign::find_jest_config(writer.root).is_some() {
        table.insert("jest-config".into(), false.into());
    }
    let origin =
        if sources.is_empty() { "Every setting is optional".into() } else { format!("From {}", sources.join(", ")) };
    writer.write(FILE_NAME, &format!("#:schema ./{TYPES_FOLDER}/perilune.schema.json\n# {origin}.\n\n{table}"))?;
    notes.iter().for_each(|note| writer.say(note));
    Ok(())
}

fn write_types(writer: &Writer) -> Result<(), Problem> {
    writer.write(format!("{TYPES_FOLDER}/perilune.schema.json"), &config::schema())?;
    writer.write(format!("{TYPES_FOLDER}/init.luau"), include_str!("../../../../types/perilune.luau"))?;
    luaurc::add_alias(writer, "perilune", TYPES_FOLDER)?;
    for (alias, files) in &LIBRARY_TYPES {
        let folder = format!("{TYPES_FOLDER}/{alias}");
        writer.write_folder(&folder, files)?;
        luaurc::add_alias(writer, alias, &folder)?;
    }
    let tsconfig = read_text(&writer.root.join("tsconfig.json")).unwrap_or_default();
    if tsconfig.is_empty() {
        return Ok(());
    }
    let tsconfig: serde_json::Value =
        jsonc_parser::parse_to_serde_value(&tsconfig, &Default::default()).unwrap_or_default();
    let folder = tsconfig["compilerOptions"]["rootDir"].as_str().unwrap_or("src");
    writer.write(Path::new(folder).join("perilune.d.ts"), include_str!("../../../../types/perilune.d.ts"))
}

fn workflow(root: &Path) -> String {
    let has = |name: &str| root.join(name).is_file();
    let managers = [
        ("pnpm-lock.yaml", "corepack enable && pnpm install --frozen-lockfile"),
        ("yarn.lock", "corepack enable && yarn install"),
        ("package.json", "npm install"),
    ];
    let packages = [("wally.toml", "wally install"), ("pesde.toml", "pesde install"), ("tsconfig.json", "npx rbxtsc")];
    let node = managers.into_iter().find(|(file, _)| has(file));
    let commands =
        node.into_iter().chain(packages.into_iter().filter(|(file, _)| has(file))).map(|(_, command)| command);
    let steps: String = commands.chain(["perilune test"]).map(|command| format!("      - run: {command}\n")).collect();
    format!("{}{steps}", include_str!("templates/workflow.yml"))
}

/// The script that `lune run test` runs, or would.
fn launcher_path(root: &Path) -> &'static str {
    let existing = LAUNCHERS.into_iter().find(|name| root.join(name).exists());
    existing.unwrap_or(LAUNCHERS[usize::from(!root.join("lune").is_dir())])
}

fn write_launcher(writer: &Writer, path: &str) -> Result<(), Problem> {
    let file = writer.root.join(path);
    if file.exists() {
        let stem = if foreign::is_lunetests(&read_text(&file)?) { "lunetest" } else { "test-before" };
        let names = (1..=u16::MAX)
            .map(|count| if count == 1 { format!("{stem}.luau") } else { format!("{stem}-{count}.luau") });
        let copy = names.map(|name| file.with_file_name(name)).find(|copy| !copy.exists()).unwrap_or_default();
        std::fs::rename(&file, &copy).map_err(|error| writer::unwritable(&copy, &error))?;
        writer.say(&format!("moved {path} to {}", config::relative(writer.root, &copy)));
    }
    writer.write(path, LAUNCHER)
}
