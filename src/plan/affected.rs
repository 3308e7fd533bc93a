//! Which specs a change could reach, judged from the sources alone, and erring towards running.
//!
//! A script is taken to need every script whose name it mentions, however it goes on to use it. One
//! that requires something that it does not name, or boots the game, needs them all.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Plan, Spec, form};
use crate::config::Settings;
use crate::engine::{Instance, ModuleId};
use crate::place::{NodeId, Place, module_path};

const BUILT_IN: [&str; 3] = ["@perilune", "@std/", "@lune/"];
/// No test can depend on a file of these kinds.
const INERT: [&str; 6] = ["md", "png", "jpg", "jpeg", "gif", "svg"];

struct Script<'a> {
    node: Option<NodeId>,
    file: Option<&'a Path>,
    source: String,
    /// In the tree and on disk.
    names: Vec<String>,
}

/// Whether each of the plan's specs is affected, or else a changed file that could affect any.
pub fn affected(settings: &Settings, plan: &Plan, changed: &[PathBuf]) -> Result<Vec<bool>, PathBuf> {
    let scripts = scripts(plan);
    let mut by_file: FxHashMap<&Path, Vec<usize>> = FxHashMap::default();
    for (position, file) in scripts.iter().enumerate().filter_map(|(at, script)| Some((at, script.file?))) {
        [file, plan.sources.authored(file)]
            .into_iter()
            .for_each(|file| by_file.entry(file).or_default().push(position));
    }
    let snapshots: Vec<_> = plan.specs.iter().map(Spec::snapshot_file).collect();
    let mut seeds = Vec::new();
    for path in changed.iter().filter(|path| !is_inert(settings, path)) {
        match by_file.get(&**path) {
            _ if snapshots.iter().flatten().any(|snapshot| snapshot == path) => {}
            Some(positions) if !is_inlined(path) => seeds.extend(positions),
            _ => return Err(path.clone()),
        }
    }

    let has_changed_code = !seeds.is_empty();
    let reached = spread(&plan.template.place, &scripts, seeds);
    let reached = scripts.iter().zip(reached).filter_map(|(script, is_reached)| is_reached.then_some(script));
    let (nodes, files): (FxHashSet<_>, FxHashSet<_>) = reached.map(|script| (script.node, script.file)).unzip();
    let has_file = |file: &Path| files.contains(&Some(file));
    if let Some(setup) = settings.setup_files.iter().find(|file| has_file(file)) {
        return Err(setup.clone());
    }
    let is_affected = |(spec, snapshot): (&Spec, &Option<PathBuf>)| {
        spec.kind.is_e2e() && has_changed_code
            || spec.node.is_some() && nodes.contains(&spec.node)
            || spec.file.as_deref().is_some_and(has_file)
            || snapshot.as_ref().is_some_and(|snapshot| changed.contains(snapshot))
            || spec.jest_config.as_ref().is_some_and(|config| match config {
                ModuleId::Instance(Instance(node)) => nodes.contains(&Some(*node)),
                ModuleId::File(file) => has_file(file),
            })
    };
    Ok(plan.specs.iter().zip(&snapshots).map(is_affected).collect())
}

fn is_inert(settings: &Settings, path: &Path) -> bool {
    path.extension().is_some_and(|extension| INERT.iter().any(|inert| extension == *inert))
        || settings.report.files().any(|report| report == path)
}

/// TypeScript copies a `const enum` into the files that use it, and drops their imports.
fn is_inlined(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|text| text.contains("const enum"))
}

fn scripts(plan: &Plan) -> Vec<Script<'_>> {
    let place = &*plan.template.place;
    let mounted = place.subtree(Place::ROOT).filter(|&id| place.node(id).source().is_some());
    let mounted = mounted.map(|id| (Some(id), place.node(id).file.as_deref()));
    let loose = plan.scripts.iter().chain(plan.specs.iter().flat_map(|spec| &spec.file));
    let loose: FxHashSet<_> = loose.filter(|file| place.at_path(file).is_none()).collect();
    let scripts = mounted.chain(loose.into_iter().map(|file| (None, Some(file.as_path()))));
    let script = |(node, file)| {
        let on_disk = Option::map(file, module_path).and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
        let names = Option::map(node, |node| place.node(node).name.clone()).into_iter().chain(on_disk);
        Script { node, file, source: without_comments(&form::source(Some(place), node, file)), names: names.collect() }
    };
    scripts.map(script).collect()
}

/// Drops only those that begin a line, which is most of them, and needs no knowledge of strings.
fn without_comments(mut source: &str) -> String {
    let mut code = String::new();
    while !source.is_empty() {
        let line_end = source.find('\n').map_or(source.len(), |end| end + 1);
        let Some(comment) = source[..line_end].trim_start().strip_prefix("--") else {
            code += &source[..line_end];
            source = &source[line_end..];
            continue;
        };
        let level = comment.strip_prefix('[').and_then(|rest| rest.split_once('[')).map(|(level, _)| level);
        let closer = level.filter(|level| level.bytes().all(|byte| byte == b'=')).map(|level| format!("]{level}]"));
        source = &source[closer.and_then(|closer| Some(source.find(&closer)? + closer.len())).unwrap_or(line_end)..];
    }
    code
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

fn last_word(name: &str) -> &str {
    words(name).next_back().unwrap_or_default()
}

/// The names above a script, if it may reach them unnamed, as `script.Parent` and `"./"` do.
fn climbed<'a>(place: &'a Place, script: &Script<'a>) -> Vec<&'a str> {
    let signs = ["Parent)", "Parent ", "Parent\n", "Parent\r", "Parent,", "./\"", "./'", ".\"", ".'", "init"];
    if !signs.iter().any(|sign| script.source.contains(sign)) {
        return Vec::new();
    }
    let in_tree = script.node.and_then(|node| place.node(node).parent).map(|parent| place.names(parent));
    let on_disk = script.file.and_then(Path::parent).into_iter().flatten().filter_map(|folder| folder.to_str());
    in_tree.into_iter().flatten().chain(on_disk).collect()
}

/// Marks the `pending` scripts, and all that need them.
fn spread(place: &Place, scripts: &[Script], mut pending: Vec<usize>) -> Vec<bool> {
    let mut by_last_word: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
    for name in scripts.iter().flat_map(|script| &script.names) {
        by_last_word.entry(last_word(name)).or_default().insert(name);
    }
    let (mut needing, has_changes) = (FxHashMap::<&str, Vec<usize>>::default(), !pending.is_empty());
    for (position, script) in scripts.iter().enumerate() {
        let used: FxHashSet<_> = words(&script.source).chain([""]).collect();
        let candidates = used.iter().filter_map(|word| by_last_word.get(word)).flatten().copied();
        let mentioned = candidates.filter(|name| used.contains(name) || script.source.contains(name));
        mentioned.chain(climbed(place, script)).for_each(|name| needing.entry(name).or_default().push(position));
        if has_changes && needs_everything(script, &|word| by_last_word.contains_key(word)) {
            pending.push(position);
        }
    }
    let mut reached = vec![false; scripts.len()];
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut reached[position], true) {
            pending.extend(scripts[position].names.iter().filter_map(|name| needing.remove(&**name)).flatten());
        }
    }
    reached
}

fn needs_everything(script: &Script, is_module: &dyn Fn(&str) -> bool) -> bool {
    // roblox-ts loads through this, and each caller names what it wants.
    if script.names.iter().any(|name| name == "RuntimeLib") {
        return false;
    }
    let code = &script.source;
    let is_unnamed = |(start, word): (usize, &str)| {
        let after = code[start + word.len()..].trim_start_matches("Actual");
        let is_word = !code[..start].ends_with(is_in_word) && !after.starts_with(is_in_word);
        is_word && !names_its_module(after.trim_start(), is_module)
    };
    words(code).any(|word| word == "boot") || code.match_indices("require").any(is_unnamed)
}

/// Whether what follows a `require` is an argument that ends in a module's name.
fn names_its_module(after: &str, is_module: &dyn Fn(&str) -> bool) -> bool {
    let mut depth = 0;
    let closes = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    let Some(argument) = after.find(closes).and_then(|end| after.get(1..end)) else { return false };
    let argument = argument.split("::").next().unwrap_or_default().trim();
    let is_literal = |text: &str| text.starts_with(['"', '\'']) && text.matches(['"', '\'']).count() == 2;
    if is_literal(argument) && BUILT_IN.iter().any(|prefix| argument[1..].starts_with(prefix)) {
        return true;
    }
    let is_computed = argument.contains(['`', '{']) || argument.contains(".. ") || argument.contains(" or ");
    let is_quoted = argument.trim_end_matches([')', ']']).ends_with(['"', '\'']);
    let stem = argument.trim_end_matches([')', ']', '"', '\'']).trim_end_matches(".luau").trim_end_matches(".lua");
    let before = stem.trim_end_matches(is_in_word);
    let name = &stem[before.len()..];
    let is_member = before.ends_with('.') && stem == argument;
    let is_chosen = words(argument).any(|word| word == "if");
    !is_computed && !is_chosen && (is_quoted || is_member) && (name == "Parent" || !name.is_empty() && is_module(name))
}
