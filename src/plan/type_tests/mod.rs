//! Which files `--typecheck` checks, and with which of the project's own tools.
//!
//! perilune has no type checker. This only finds the files and builds a command line, for `tsc` or for `luau_lsp`.
//! `lanes::external::type_check` runs it.

mod luau_lsp;

use std::path::{Path, PathBuf};

use super::spec::is_spec;
use super::survey::Survey;
use crate::config::{Problem, ProjectChoice, Settings, normalize};
use crate::os::{find_program, search_path};
use crate::place::{is_script, is_typescript};
pub use luau_lsp::write_inputs;

/// One run of a checker, from the project's root.
pub struct TypeTests {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub files: Vec<PathBuf>,
    /// Whether the checker is tsc, which chooses its own files and prints their paths.
    pub is_typescript: bool,
}

pub fn is_named(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    (stem.ends_with(".spec-d") || stem.ends_with(".test-d")) && (is_typescript(file) || is_script(file))
}

pub fn without_game(settings: &Settings) -> Settings {
    let (place, base_place, jest_projects) = Default::default();
    Settings { rojo_project: ProjectChoice::None, place, base_place, jest_projects, ..settings.clone() }
}

pub fn find(settings: &Settings, survey: &Survey) -> Result<Vec<TypeTests>, Problem> {
    let (options, root) = (&settings.typecheck, &settings.root);
    if !options.enabled && !options.only {
        return Ok(Vec::new());
    }
    let tsconfig = normalize(root, options.tsconfig.as_deref().unwrap_or("tsconfig.json".as_ref()));
    let mut named: Vec<_> = survey.type_tests.iter().filter(|file| !settings.leaves_out(file)).cloned().collect();
    named.sort();
    let (typescript, mut luau): (Vec<_>, Vec<_>) = named.into_iter().partition(|file| is_typescript(file));
    luau.retain(|file| !luau_lsp::is_compiled(file));
    if let Some(file) = luau.iter().find(|file| !luau_lsp::is_strict(file)) {
        let message = format!("{}: a type test must be strict, or it could never fail", settings.show(file));
        return Err(Problem::new(message, "begin it with --!strict"));
    }
    if !tsconfig.is_file() {
        let specs = survey.scripts.iter().filter(|file| is_spec(settings, file)).cloned();
        luau.extend(specs.filter(|file| luau_lsp::is_strict(file)));
    }

    let mut runs = Vec::new();
    if !typescript.is_empty() {
        let flags = [
            "--noEmit",
            "--skipLibCheck",
            "--pretty",
            "false",
            "--listFiles",
            "--incremental",
            "false",
            "--composite",
            "false",
        ];
        let flags = flags.into_iter().chain(["--tsBuildInfoFile", "null", "--project"]).map(str::to_owned);
        let arguments = flags.chain([settings.show(&tsconfig)]).collect();
        let program = find_tool(settings, "tsc", "add `typescript` to the project's packages, and install them")?;
        runs.push(TypeTests { program, arguments, files: typescript, is_typescript: true });
    }
    if !luau.is_empty() {
        let program = find_tool(settings, "luau-lsp", "install it, as with `rokit add JohnnyMorganz/luau-lsp`")?;
        let has_game =
            settings.place.is_some() || settings.rojo_project != ProjectChoice::None && !survey.projects.is_empty();
        let arguments = luau_lsp::arguments(settings, has_game, &luau)?;
        runs.push(TypeTests { program, arguments, files: luau, is_typescript: false });
    }
    Ok(runs)
}

/// The project's own copy comes before one on the path.
fn find_tool(settings: &Settings, name: &str, hint: &str) -> Result<PathBuf, Problem> {
    let own = settings.root.ancestors().map(|folder| folder.join("node_modules").join(".bin"));
    find_program(name, own.chain(search_path()))
        .ok_or_else(|| Problem::refusal(format!("type tests need `{name}`, which was not found"), hint))
}
