//! The packages of a workspace, as `perilune.toml`, a `jest.config`, pnpm or pesde lists them.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::foreign::{self, Reader};
use super::{CoverageSettings, FILE_NAME, Problem, Report, Settings, normalize, parse_toml, read_text, relative};

const PNPM: &str = "pnpm-workspace.yaml";
const PESDE: &str = "pesde.toml";

/// The `[workspace]` settings.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// Globs for folders. One that starts with `!` takes folders away.
    packages: Vec<String>,
    /// Whether each package also gets such a report of its own.
    pub junit: bool,
    pub output_file: bool,
    pub game_output: bool,
}

pub struct Workspace {
    pub root: PathBuf,
    /// Those that have something to test, by folder.
    pub packages: Vec<Package>,
    /// What the root's own `perilune.toml` says.
    own: Settings,
}

pub struct Package {
    pub name: String,
    pub folder: PathBuf,
}

impl Workspace {
    /// The nearest at or above `start`.
    pub fn find(start: &Path) -> Result<Self, Problem> {
        let found = start.ancestors().find_map(|folder| declared_in(folder).transpose()).transpose()?;
        let (root, globs) = found.ok_or_else(|| {
            let hint = format!("list `packages` under [workspace] in {FILE_NAME}, or in {PNPM} or {PESDE}");
            Problem::new("there is no workspace here", hint)
        })?;
        Ok(Self { packages: packages(&root, &globs)?, own: own_settings(&root)?, root })
    }

    pub fn is_rooted_in(folder: &Path) -> bool {
        declared_in(folder).is_ok_and(|found| found.is_some_and(|(root, _)| root == folder))
    }

    /// How the whole is reported.
    pub fn report(&self) -> Report {
        let mut report = self.own.report.clone();
        report.anchor(&self.root);
        report
    }

    pub fn coverage(&self) -> &CoverageSettings {
        &self.own.coverage
    }

    /// Makes a package's settings those of one part of the workspace's run.
    pub fn adopt(&self, package: &mut Settings) {
        package.is_package = true;
        package.report.join(&package.root, &self.root, self.own.report.clone());
        package.workspace.junit |= self.own.workspace.junit;
        package.workspace.output_file |= self.own.workspace.output_file;
        package.workspace.game_output |= self.own.workspace.game_output;
    }
}

fn packages(root: &Path, globs: &[String]) -> Result<Vec<Package>, Problem> {
    let compile = |glob: &String| {
        let path = glob.replace('\\', "/");
        let path = path.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
        let built = GlobBuilder::new(path).literal_separator(true).build();
        let built = built.map_err(|error| Problem::new(error.to_string(), "correct the workspace's packages"))?;
        Ok((built.compile_matcher(), !glob.starts_with('!')))
    };
    let globs = globs.iter().map(compile).collect::<Result<Vec<_>, Problem>>()?;
    let is_member = |folder: &PathBuf| {
        let path = Some(relative(root, folder)).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into());
        let opinions: Vec<_> = globs.iter().filter(|(glob, _)| glob.is_match(&path)).map(|(_, keeps)| *keeps).collect();
        opinions.contains(&true) && !opinions.contains(&false)
    };
    let is_own = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name != "node_modules" && name != "_Index" && !name.ends_with("_packages")
    };
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).hidden(true).filter_entry(is_own).build();
    let (folders, mut files): (Vec<_>, Vec<_>) =
        walk.flatten().map(ignore::DirEntry::into_path).partition(|path| path.is_dir());
    let (mut folders, mut bare): (Vec<_>, Vec<_>) =
        folders.into_iter().filter(is_member).partition(|folder| is_set_up(folder));
    // Plain Luau needs no settings, and its specs must not go unrun.
    files.retain(|file| is_named_as_spec(file) && !folders.iter().any(|folder| file.starts_with(folder)));
    bare.sort();
    folders.extend(bare.into_iter().filter(|folder| files.extract_if(.., |file| file.starts_with(folder)).count() > 0));
    folders.sort();
    Ok(folders.into_iter().map(|folder| Package { name: name_of(&folder), folder }).collect())
}

/// Whether it has a Rojo project, or any runner's settings.
pub(super) fn is_set_up(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file() || foreign::has_settings(folder) || !foreign::rojo_projects(folder).is_empty()
}

fn is_named_as_spec(file: &Path) -> bool {
    let path = relative(Path::new(""), file);
    let module = path.strip_suffix(".luau").or_else(|| path.strip_suffix(".lua")).unwrap_or_default();
    let module = module.strip_suffix("/init").unwrap_or(module);
    module.ends_with(".spec") || module.ends_with(".test") || module.ends_with("Spec") && module.contains("/tests/")
}

fn own_settings(folder: &Path) -> Result<Settings, Problem> {
    let file = folder.join(FILE_NAME);
    if file.is_file() { parse_toml(FILE_NAME, &read_text(&file)?) } else { Ok(Settings::default()) }
}

/// The workspace's root, and its globs.
fn declared_in(folder: &Path) -> Result<Option<(PathBuf, Vec<String>)>, Problem> {
    let own = own_settings(folder)?.workspace.packages;
    if !own.is_empty() {
        return Ok(Some((folder.to_owned(), own)));
    }
    let reader = Reader::new(folder);
    let globs = |file: &str, list: &Value| {
        let problem = |_| Problem::new(format!("{file}: the packages must be a list of globs"), "correct that list");
        Option::<Vec<String>>::deserialize(list).map_err(problem)
    };
    let jest = foreign::find_jest_config(folder).or_else(|| foreign::find_shared_jest_config(folder));
    let jest = jest.map(|file| foreign::read_jest_config(&reader, &file)).transpose();
    if let Ok(Some(jest)) = &jest
        && let Some(globs) = globs("jest.config", &jest["workspace"]["packages"])?
    {
        return Ok(Some((normalize(folder, jest["workspace"]["root"].as_str().unwrap_or(".")), globs)));
    }
    for (name, key) in [(PNPM, "packages"), (PESDE, "workspace_members")] {
        if folder.join(name).is_file()
            && let Some(globs) = globs(name, &reader.data(&folder.join(name))?[key])?
        {
            return Ok(Some((folder.to_owned(), globs)));
        }
    }
    // Beside a package manager's list, it may be a config for Node's own Jest.
    jest.map(|_| None)
}

fn name_of(folder: &Path) -> String {
    let text = |name| read_text(&folder.join(name)).unwrap_or_default();
    let manifests: [Option<Value>; 2] =
        [serde_json::from_str(&text("package.json")).ok(), toml::from_str(&text(PESDE)).ok()];
    let named = manifests.iter().flatten().find_map(|manifest| manifest["name"].as_str());
    named.map_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned(), str::to_owned)
}
