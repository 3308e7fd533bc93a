//! From the string in a `require` to a module.
//!
//! A script that the project mounts follows Roblox: a path walks the instance tree. Any other
//! follows Luau: it walks the disk. So does a `.luaurc` alias. A file that is in the place is
//! always that instance, so it runs once however it was reached.

use std::path::{Path, PathBuf};

use super::ModuleId;
use crate::config::{normalize, read_text};
use crate::engine::core::world::Scope;
use crate::engine::dom::tree::Instance;
use crate::place::module_path;

/// How many aliases may lead to one another.
const MAX_ALIAS_CHAIN: usize = 16;

/// Beside scripts, the files that Rojo makes ModuleScripts of.
const MODULE_DATA_EXTENSIONS: [&str; 5] = ["json", "jsonc", "toml", "yml", "yaml"];

type Resolved = Result<ModuleId, String>;

pub fn resolve(scope: &Scope, caller: Option<&ModuleId>, path: &str) -> Resolved {
    let place = &scope.world.template.place;
    let (script, file) = match caller {
        Some(ModuleId::Instance(script)) => {
            let stored = scope.tree().node(*script).origin.map(|origin| place.node(origin));
            let file = stored.and_then(|stored| stored.file.as_deref());
            (Some(*script).filter(|_| file.is_none() || !stored.is_some_and(|stored| stored.is_added)), file)
        }
        Some(ModuleId::File(file)) => (None, Some(&**file)),
        None => (None, None),
    };
    let (head, rest) = path.split_once('/').unwrap_or((path, ""));
    match (head, script, file) {
        ("@game", ..) if scope.world.template.has_game => in_tree(scope, Instance::GAME, rest),
        ("@self", Some(script), _) => in_tree(scope, script, rest),
        ("." | "..", Some(script), _) => in_tree(scope, script, &format!("../{path}")),
        ("@self", None, Some(file)) => on_disk(scope, &normalize(&module_path(file), rest)),
        ("." | "..", None, Some(file)) => on_disk(scope, &normalize(&module_path(file), format!("../{path}"))),
        (_, _, Some(file)) if head.starts_with('@') => on_disk(scope, &expand_alias(scope, file, path)?),
        _ if head.starts_with(['@', '.']) => Err("this code has no file to start from".into()),
        _ => Err("a path must start with ./, ../ or @".into()),
    }
}

fn in_tree(scope: &Scope, start: Instance, path: &str) -> Resolved {
    let step = |at: Instance, name: &str| {
        let next = if name == ".." { scope.parent_of(at) } else { scope.tree().find_child(at, name.as_bytes()) };
        next.ok_or_else(|| match name {
            ".." => format!("{} has no parent", scope.full_name(at)),
            _ => format!("{} has no child \"{name}\"", scope.full_name(at)),
        })
    };
    let target = path.split('/').filter(|name| !matches!(*name, "" | ".")).try_fold(start, step)?;
    match scope.class_of(target).name {
        "ModuleScript" => Ok(ModuleId::Instance(target)),
        class => Err(format!("{} is a {class}, not a ModuleScript", scope.full_name(target))),
    }
}

fn on_disk(scope: &Scope, module: &Path) -> Resolved {
    let template = &scope.world.template;
    let with_suffix = |suffix| module.with_added_extension(suffix);
    let candidates = [with_suffix("luau"), with_suffix("lua"), module.join("init.luau"), module.join("init.lua")];
    let data = MODULE_DATA_EXTENSIONS.into_iter().map(with_suffix);
    let paths = candidates.iter().cloned().chain([module.to_owned()]).chain(data);
    let mut mounted = paths.filter_map(|path| template.place.at_path(&path));
    if let Some(node) = mounted.find(|&node| template.place.node(node).class == "ModuleScript") {
        let instance =
            scope.present(Instance(node)).map_err(|_| "that module does not exist on this side of the network")?;
        return Ok(ModuleId::Instance(instance));
    }
    let file = candidates.iter().find(|file| file.is_file() || template.unsaved_files.contains_key(*file));
    file.map(|file| ModuleId::File(file.as_path().into()))
        .ok_or_else(|| format!("there is no module at {}", template.show(module)))
}

/// The nearest `.luaurc` that has the alias decides. Aliases ignore case, and may name another alias.
fn expand_alias(scope: &Scope, file: &Path, path: &str) -> Result<PathBuf, String> {
    let (mut path, mut folder) = (path.to_owned(), file.parent().unwrap_or(file));
    for _ in 0..MAX_ALIAS_CHAIN {
        let Some(aliased) = path.strip_prefix('@') else { return Ok(normalize(folder, path)) };
        let (alias, rest) = aliased.split_once('/').unwrap_or((aliased, ""));
        let mut definitions =
            folder.ancestors().filter_map(|folder| Some((folder, look_up(scope, folder, alias).transpose()?)));
        let (home, target) = definitions.next().ok_or_else(|| format!("no .luaurc defines the alias @{alias}"))?;
        (path, folder) = (format!("{}/{rest}", target?), home);
    }
    Err("its .luaurc aliases lead round in a circle".into())
}

fn look_up(scope: &Scope, folder: &Path, alias: &str) -> Result<Option<String>, String> {
    let file = folder.join(".luaurc");
    if !file.is_file() {
        return Ok(None);
    }
    let text = read_text(&file).map_err(|problem| problem.message)?;
    let config: serde_json::Value = jsonc_parser::parse_to_serde_value(&text, &Default::default())
        .map_err(|error| format!("{}:{}: {}", scope.world.template.show(&file), error.line_display(), error.kind()))?;
    let mut aliases = config["aliases"].as_object().into_iter().flatten();
    Ok(aliases
        .find(|(name, _)| name.eq_ignore_ascii_case(alias))
        .and_then(|(_, target)| target.as_str())
        .map(str::to_owned))
}
