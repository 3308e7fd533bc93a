//! The `jest-projects` setting: which specs each project holds, and a config module that sets them up.

use std::path::{Path, PathBuf};

use super::choice::{Opinion, Script, Search};
use super::patterns::Patterns;
use super::{CONFIG_NAME, is_beneath};
use crate::config::{JestProject, Problem, Settings, normalize};
use crate::engine::{Instance, ModuleId};
use crate::place::{self, NodeId, Place, is_script, module_path, quote};
use crate::plan::{Sources, Spec};

pub struct Listed<'a> {
    written: &'a JestProject,
    root: Option<NodeId>,
    folder: Option<PathBuf>,
    including: [Patterns; 2],
    excluding: [Patterns; 2],
    /// The module with its options, and the `jest.config` that those are laid over.
    config: Option<(NodeId, Option<NodeId>)>,
}

fn problem(message: String) -> Problem {
    Problem::new(format!("in a Jest project, {message}"), "correct it in jest.config, or under [[jest-projects]]")
}

/// The Luau files that projects name, which must be in the tree whether or not Rojo mounts them.
pub fn named_files(settings: &Settings) -> Vec<PathBuf> {
    let entries = settings.jest_projects.iter().flat_map(JestProject::module_lists).flat_map(|(_, entries)| entries);
    let paths = entries.map(|entry| on_disk(settings, entry));
    let files = paths.flat_map(|path| [path.with_added_extension("luau"), path.with_added_extension("lua"), path]);
    files.filter(|file| file.is_file() && is_script(file)).collect()
}

fn on_disk(settings: &Settings, entry: &str) -> PathBuf {
    normalize(&settings.root, entry.replace("<rootDir>", "."))
}

fn in_tree(place: &Place, path: &str) -> Option<NodeId> {
    path.split('/').filter(|name| !name.is_empty()).try_fold(Place::ROOT, |parent, name| place.child(parent, name))
}

/// An entry is a source file, with or without its extension, a module of a package, or a path in the tree.
fn find_module(settings: &Settings, place: &Place, sources: &Sources, entry: &str) -> Option<NodeId> {
    let paths = [on_disk(settings, entry), normalize(&settings.root.join("node_modules"), entry)];
    let is_named = |file: &Path| paths.iter().any(|path| path == file || *path == module_path(file));
    let is_module = |id: &NodeId| place.node(*id).class == "ModuleScript";
    let is_it = |id: &NodeId| {
        place.node(*id).file.as_deref().is_some_and(|file| is_named(file) || is_named(sources.authored(file)))
    };
    in_tree(place, entry).filter(is_module).or_else(|| place.subtree(Place::ROOT).filter(is_module).find(is_it))
}

fn instance_code(place: &Place, id: NodeId) -> String {
    place.names(id).iter().fold("game".into(), |code, name| format!("{code}:FindFirstChild({})", quote(name)))
}

fn value_code(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => quote(text),
        toml::Value::Array(items) => format!("{{ {} }}", items.iter().map(value_code).collect::<Vec<_>>().join(", ")),
        toml::Value::Table(table) => {
            let entries: Vec<_> =
                table.iter().map(|(key, value)| format!("[{}] = {}", quote(key), value_code(value))).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        toml::Value::Datetime(time) => quote(time.to_string()),
        plain => plain.to_string(),
    }
}

/// The statements that put a project's options into `config`.
fn option_code(
    settings: &Settings,
    project: &JestProject,
    place: &Place,
    sources: &Sources,
) -> Result<String, Problem> {
    let mut lines: Vec<_> =
        project.options.0.iter().map(|(name, value)| format!("config.{name} = {}\n", value_code(value))).collect();
    for (name, entries) in project.module_lists().into_iter().filter(|(_, entries)| !entries.is_empty()) {
        lines.push(format!("config.{name} = table.clone(config.{name} or {{}})\n"));
        for entry in entries {
            let module = find_module(settings, place, sources, entry)
                .ok_or_else(|| problem(format!("{name} has \"{entry}\", which is no module of the place")))?;
            lines.push(format!("table.insert(config.{name}, {})\n", instance_code(place, module)));
        }
    }
    Ok(lines.concat())
}

/// Adds each project's config to the place, so that every lane finds it there.
pub fn mount<'a>(
    settings: &'a Settings,
    place: Option<&mut Place>,
    sources: &Sources,
) -> Result<Vec<Listed<'a>>, Problem> {
    let Some(place) = place else {
        let message = "there must be a Rojo project or a place file";
        return if settings.jest_projects.is_empty() { Ok(Vec::new()) } else { Err(problem(message.into())) };
    };
    let mount_one = |(position, written): (usize, &'a JestProject)| {
        let find = |path| in_tree(place, path).ok_or_else(|| problem(format!("\"{path}\" is not in the place")));
        let root = written.instance.as_deref().map(find).transpose()?;
        let folder = written.folder.as_ref().map(|folder| normalize(&settings.root, folder));
        if let Some(folder) = folder.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(problem(format!("the folder \"{}\" does not exist", settings.show(folder))));
        }
        let code = option_code(settings, written, place, sources)?;
        let config = (!code.is_empty()).then(|| {
            let home = root.or_else(|| place.at_path(folder.as_ref()?)).unwrap_or(Place::ROOT);
            let is_config =
                |id: &NodeId| place.node(*id).name == CONFIG_NAME && place.node(*id).class == "ModuleScript";
            let base = place.subtree(home).find(is_config);
            let start =
                base.map_or("{}".into(), |base| format!("table.clone(require({}))", instance_code(place, base)));
            let source = format!("local config = {start}\n{code}return config\n");
            (place::add_module(place, &format!("JestProject{}", position + 1), source), base)
        });
        let patterns = |globs: &[String], regexes: &[String]| {
            let globs: Vec<_> = globs.iter().map(|glob| glob.trim_start_matches("./").to_owned()).collect();
            let regexes: Vec<_> = regexes.iter().map(|regex| regex.replace("<rootDir>", "^")).collect();
            Ok([Patterns::from_globs(&globs).map_err(problem)?, Patterns::from_regexes(&regexes).map_err(problem)?])
        };
        let including = patterns(&written.include, &written.include_patterns)?;
        let excluding = patterns(&written.exclude, &written.exclude_patterns)?;
        Ok(Listed { written, root, folder, including, excluding, config })
    };
    settings.jest_projects.iter().enumerate().map(mount_one).collect()
}

impl Listed<'_> {
    fn has_own_patterns(&self) -> bool {
        !self.written.include.is_empty() || !self.written.include_patterns.is_empty()
    }

    fn holds(&self, search: &Search, script: Script) -> bool {
        let (settings, place) = (search.settings, &*search.template.place);
        let authored = script.file.map(|file| search.sources.authored(file));
        let files = || authored.iter().chain(&script.file);
        let is_inside = self.root.is_none_or(|root| script.node.is_some_and(|node| is_beneath(place, node, root)))
            && self.folder.as_ref().is_none_or(|folder| files().any(|file| file.starts_with(folder)));
        let in_tree = || script.node.map(|node| place.names(node).join("/")).unwrap_or_default();
        let path = authored.map_or_else(in_tree, |file| settings.show(file));
        let mut paths = vec![path.clone(), authored.map_or(path.clone(), |file| settings.show(&module_path(file)))];
        paths.extend(
            self.folder
                .as_ref()
                .and_then(|folder| path.strip_prefix(&format!("{}/", settings.show(folder))))
                .map(str::to_owned),
        );
        let matches = |[globs, regexes]: &[Patterns; 2]| {
            paths.iter().any(|path| globs.matches(path)) || regexes.matches(&format!("/{path}"))
        };
        is_inside && (!self.has_own_patterns() || matches(&self.including)) && !matches(&self.excluding)
    }
}

/// A project's own patterns may add any file that is in the place.
pub(super) fn opinion(search: &Search, projects: &[Listed], script: Script) -> Opinion {
    let holders: Vec<_> = projects.iter().filter(|project| project.holds(search, script)).collect();
    if holders.is_empty() {
        Opinion::Unmatched
    } else if script.node.is_some() && script.file.is_some() && holders.iter().any(|it| it.has_own_patterns()) {
        Opinion::Matched
    } else {
        Opinion::Indifferent
    }
}

/// A note for each project whose own patterns match no spec. It may only have none yet, or they may be mistyped.
pub(super) fn empty_projects(search: &Search, projects: &[Listed], specs: &[Spec]) -> Vec<String> {
    let is_empty = |it: &Listed| it.has_own_patterns() && !specs.iter().any(|spec| it.holds(search, Script::of(spec)));
    let empty = projects.iter().zip(1..).filter(|(project, _)| is_empty(project));
    let names = empty.map(|(project, number)| project.written.name.clone().unwrap_or(format!("{number}")));
    names.map(|name| format!("the patterns of Jest project {name} match no spec")).collect()
}

/// Gives a spec the name and the config of the first project that holds it.
pub(super) fn adopt(search: &Search, projects: &[Listed], spec: &mut Spec) -> Result<(), Problem> {
    let Some(project) = projects.iter().find(|project| project.holds(search, Script::of(spec))) else { return Ok(()) };
    spec.project = project.written.name.clone().or(spec.project.take());
    let Some((config, base)) = project.config else { return Ok(()) };
    let module = |node| ModuleId::Instance(Instance(node));
    if spec.jest_config.is_some() && spec.jest_config != base.map(module) {
        return Err(problem(format!("{} also has a jest.config of its own", spec.shown_path)));
    }
    spec.jest_config = Some(module(config));
    Ok(())
}
