//! The packages of a workspace, as `perilune.toml`, a `jest.config`, pnpm or pesde lists them.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::foreign::{self, Reader};
use super::{
    CoverageSettings, FILE_NAME, PACKAGE_FOLDERS, Problem, Report, Settings, listed, normalize, own_files, parse_toml,
    read_text, relative, walk_fault,
};
use crate::syntax::is_lutest_module;

const PNPM: &str = "pnpm-workspace.yaml";
const PESDE: &str = "pesde.toml";

/// The `[workspace]` settings.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// Globs for the packages' folders. One that starts with `!` takes folders away.
    packages: Vec<String>,
    /// Whether each package also gets a JUnit report of its own.
    pub junit: bool,
    /// Whether each package also gets a file of Jest's result JSON.
    pub output_file: bool,
    /// Whether each package also gets a file of what its tests printed.
    pub game_output: bool,
}

pub struct Workspace {
    pub root: PathBuf,
    /// Those that have something to test, by folder.
    pub packages: Vec<Package>,
    /// The entries of the list that match no folder.
    unmatched: Vec<String>,
    /// Each package's folder, and each folder that the list takes away.
    covered: Vec<PathBuf>,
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
        let Members { packages, unmatched, removed } = members(&root, &globs)?;
        let covered = packages.iter().map(|package| package.folder.clone()).chain(removed).collect();
        Ok(Self { packages, unmatched, covered, own: own_settings(&root)?, root })
    }

    pub fn is_rooted_in(folder: &Path) -> bool {
        declared_in(folder).is_ok_and(|found| found.is_some_and(|(root, _)| root == folder))
    }

    /// Refuses a list that has lost a package, and gives a note for whatever else may leave tests unrun.
    pub fn check(&self) -> Result<Vec<String>, Problem> {
        let mut notes = Vec::new();
        for entry in &self.unmatched {
            let fault = format!("\"{entry}\" among the workspace's packages matches no folder");
            // Another tool's list must go on working as it is, and that tool may allow this.
            if !self.own.workspace.packages.is_empty() {
                return Err(Problem::new(format!("{FILE_NAME}: {fault}"), "correct it, or remove it"));
            }
            notes.push(fault);
        }

        let (covered, mut outside) = (self.covered.clone(), Vec::new());
        let is_outside = move |entry: &ignore::DirEntry| is_own(entry) && !covered.iter().any(|it| it == entry.path());
        let is_wanted = |path: &Path| !self.own.exclude.covers(&self.root, path);
        let is_a_package = self.covered.contains(&self.root);
        for entry in own_files(&self.root).filter_entry(is_outside).build().filter(|_| !is_a_package) {
            match &entry {
                Ok(entry) if is_wanted(entry.path()) && has_tests(&self.root, entry.path()) => {
                    outside.push(relative(&self.root, entry.path()));
                }
                Err(error) if let Some((path, cause)) = walk_fault(error).filter(|(path, _)| is_wanted(path)) => {
                    let message =
                        format!("{} cannot be read, and may hold packages: {cause}", relative(&self.root, path));
                    return Err(Problem::new(message, "correct its permissions, or add it to `exclude`"));
                }
                _ => {}
            }
        }
        if !outside.is_empty() {
            outside.sort();
            let remedy = "add their folders to the workspace's packages";
            notes.push(format!("these specs are in no package, and did not run: {}; {remedy}", listed(&outside)));
        }
        Ok(notes)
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
        package.run.is_package = true;
        package.report.join(&package.root, &self.root, self.own.report.clone());
        package.workspace.junit |= self.own.workspace.junit;
        package.workspace.output_file |= self.own.workspace.output_file;
        package.workspace.game_output |= self.own.workspace.game_output;
    }
}

/// What a workspace's list comes to.
struct Members {
    packages: Vec<Package>,
    unmatched: Vec<String>,
    /// The folders that an entry with a `!` takes away.
    removed: Vec<PathBuf>,
}

fn members(root: &Path, entries: &[String]) -> Result<Members, Problem> {
    let compile = |glob: &String| {
        let path = glob.replace('\\', "/");
        let path = path.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
        let built = GlobBuilder::new(path).literal_separator(true).build();
        let built = built.map_err(|error| Problem::new(error.to_string(), "correct the workspace's packages"))?;
        Ok((built.compile_matcher(), !glob.starts_with('!')))
    };
    let globs = entries.iter().map(compile).collect::<Result<Vec<_>, Problem>>()?;
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).hidden(true).filter_entry(is_own).build();
    let (all_folders, mut files): (Vec<_>, Vec<_>) =
        walk.flatten().map(ignore::DirEntry::into_path).partition(|path| path.is_dir());

    let mut unmatched: Vec<_> = entries.iter().filter(|entry| !entry.starts_with('!')).cloned().collect();
    let (mut folders, mut bare, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    for folder in all_folders {
        let path = Some(relative(root, &folder)).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into());
        let matching: Vec<_> = globs.iter().zip(entries).filter(|((glob, _), _)| glob.is_match(&path)).collect();
        unmatched.retain(|entry| !matching.iter().any(|(_, matched)| *matched == entry));
        if matching.iter().any(|((_, keeps), _)| !keeps) {
            removed.push(folder);
        } else if !matching.is_empty() {
            if is_set_up(&folder) { folders.push(folder) } else { bare.push(folder) }
        }
    }
    // Plain Luau needs no settings, and its specs must not go unrun.
    let is_in = |folders: &[PathBuf], file: &Path| folders.iter().any(|folder| file.starts_with(folder));
    files.retain(|file| is_in(&bare, file) && !is_in(&folders, file) && has_tests(root, file));
    bare.sort();
    folders.extend(bare.into_iter().filter(|folder| files.extract_if(.., |file| file.starts_with(folder)).count() > 0));
    folders.sort();
    let packages = folders.into_iter().map(|folder| Package { name: name_of(&folder), folder }).collect();
    Ok(Members { packages, unmatched, removed })
}

fn is_own(entry: &ignore::DirEntry) -> bool {
    !PACKAGE_FOLDERS.iter().any(|name| entry.file_name() == *name)
}

/// Whether it has a Rojo project, or any runner's settings.
pub(super) fn is_set_up(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file() || foreign::has_settings(folder) || !foreign::rojo_projects(folder).is_empty()
}

/// Whether a file is named as a spec, or is a module with Lutest's tests.
fn has_tests(root: &Path, file: &Path) -> bool {
    let path = format!("/{}", relative(root, file));
    let Some(module) = path.strip_suffix(".luau").or_else(|| path.strip_suffix(".lua")) else { return false };
    let module = module.strip_suffix("/init").unwrap_or(module);
    module.ends_with(".spec")
        || module.ends_with(".test")
        || module.ends_with("Spec") && module.contains("/tests/")
        || std::fs::read(file).is_ok_and(|bytes| is_lutest_module(&String::from_utf8_lossy(&bytes)))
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
