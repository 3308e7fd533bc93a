//! The packages of a workspace, as `perilune.toml`, a `jest.config`, pnpm or pesde lists them.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::{FILE_NAME, Problem, foreign, normalize, parse, parse_toml, read_text, relative};

const PNPM: &str = "pnpm-workspace.yaml";
const PESDE: &str = "pesde.toml";

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Members {
    /// Globs for folders. One that starts with `!` takes folders away.
    packages: Vec<String>,
}

pub struct Package {
    pub name: String,
    pub folder: PathBuf,
}

/// Those of the nearest workspace at or above `start` that have something to test, by folder.
pub fn packages(start: &Path) -> Result<Vec<Package>, Problem> {
    let found = start.ancestors().find_map(|folder| declared_in(folder).transpose()).transpose()?;
    let (root, globs) = found.ok_or_else(|| {
        let hint = format!("list `packages` under [workspace] in {FILE_NAME}, or in {PNPM} or {PESDE}");
        Problem::new("there is no workspace here", hint)
    })?;
    let compile = |glob: &String| {
        let path = glob.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
        let built = GlobBuilder::new(path).literal_separator(true).build();
        let built = built.map_err(|error| Problem::new(error.to_string(), "correct the workspace's packages"))?;
        Ok((built.compile_matcher(), !glob.starts_with('!')))
    };
    let globs = globs.iter().map(compile).collect::<Result<Vec<_>, Problem>>()?;
    let is_member = |folder: &PathBuf| {
        let path = Some(relative(&root, folder)).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into());
        let opinions: Vec<_> = globs.iter().filter(|(glob, _)| glob.is_match(&path)).map(|(_, keeps)| *keeps).collect();
        let has_settings = || folder.join(FILE_NAME).is_file() || foreign::has_settings(folder);
        opinions.contains(&true)
            && !opinions.contains(&false)
            && (has_settings() || !foreign::rojo_projects(folder).is_empty())
    };
    let is_own_folder = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.path().is_dir() && name != "node_modules" && name != "_Index" && !name.ends_with("_packages")
    };
    let walk = ignore::WalkBuilder::new(&root).standard_filters(false).hidden(true).filter_entry(is_own_folder).build();
    let mut folders: Vec<_> = walk.flatten().map(ignore::DirEntry::into_path).filter(is_member).collect();
    folders.sort();
    Ok(folders.into_iter().map(|folder| Package { name: name_of(&folder), folder }).collect())
}

/// The workspace's root, and its globs.
fn declared_in(folder: &Path) -> Result<Option<(PathBuf, Vec<String>)>, Problem> {
    let text = |name: &str| folder.join(name).is_file().then(|| read_text(&folder.join(name))).transpose();
    if let Some(members) = text(FILE_NAME)?.map(|text| parse(&text)).transpose()?.and_then(|it| it.workspace) {
        return Ok(Some((folder.to_owned(), members.packages)));
    }
    let jest = foreign::find_jest_config(folder).map(|file| foreign::read_jest_config(folder, &file));
    let jest = jest.transpose()?.unwrap_or_default();
    let pnpm = text(PNPM)?.map(|text| foreign::yaml(PNPM, &text)).transpose()?.unwrap_or_default();
    let pesde: Value = text(PESDE)?.map(|text| parse_toml(PESDE, &text)).transpose()?.unwrap_or_default();
    let lists = [
        (jest["workspace"]["root"].as_str(), &jest["workspace"]["packages"]),
        (None, &pnpm["packages"]),
        (None, &pesde["workspace_members"]),
    ];
    let mut lists = lists.into_iter().filter_map(|(root, list)| Some((root, Vec::deserialize(list).ok()?)));
    Ok(lists.next().map(|(root, globs)| (normalize(folder, root.unwrap_or(".")), globs)))
}

fn name_of(folder: &Path) -> String {
    let text = |name| read_text(&folder.join(name)).unwrap_or_default();
    let manifests: [Option<Value>; 2] =
        [serde_json::from_str(&text("package.json")).ok(), toml::from_str(&text(PESDE)).ok()];
    let named = manifests.iter().flatten().find_map(|manifest| manifest["name"].as_str());
    named.map_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned(), str::to_owned)
}
