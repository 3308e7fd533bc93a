//! Which specs a change could reach, judged from the sources alone, and erring towards running.
//!
//! A script is taken to need every script whose name it mentions, however it goes on to use it. One
//! that requires something that it does not name, or boots the game, needs them all.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::requires::{has_unnamed_require, words};
use super::{Plan, Spec, form, siblings};
use crate::config::{Security, Settings};
use crate::engine::{Instance, ModuleId};
use crate::place::{NodeId, Place, has_extension, module_path, read_script};

/// Only a test that reads files can depend on one of these kinds.
const INERT: [&str; 6] = ["md", "png", "jpg", "jpeg", "gif", "svg"];

struct Script<'a> {
    node: Option<NodeId>,
    file: Option<&'a Path>,
    source: String,
    /// The TypeScript that it was compiled from, whose imports of types may change the output.
    authored: String,
    /// Its file and the one that was compiled to it, with no links in their paths.
    real_files: Vec<PathBuf>,
    /// In the tree, and as the end of a path on disk.
    names: Vec<String>,
}

pub enum Affected {
    /// No code has changed, and no spec needs to run.
    Nothing,
    /// Whether each of the plan's specs is.
    Specs(Vec<bool>),
    /// Through this file.
    Everything(PathBuf),
}

/// Whether this code may see a script, or any other file, without requiring it.
pub fn reads_files(security: Security, source: &str) -> bool {
    let is_used =
        |(offset, _): (usize, &str)| ["@lune", "@std", "@lute"].iter().any(|it| source[..offset].ends_with(it));
    ["/fs", "/process"].iter().any(|library| source.match_indices(library).any(is_used))
        || security == Security::Plugin && source.contains(".Source")
}

pub fn affected(settings: &Settings, plan: &Plan, changed: &[PathBuf]) -> Affected {
    let is_output = |path: &PathBuf| {
        settings.report.files().any(|(_, report)| report == path)
            || path.starts_with(&settings.coverage.directory) && settings.coverage.directory != settings.root
    };
    let mut changed: Vec<_> = changed.iter().filter(|path| !is_output(path)).cloned().collect();
    let mounts: Vec<_> = plan.mounts(settings).iter().map(|mount| real(mount)).collect();
    let scripts = scripts(plan);
    let in_use = mounts.iter().chain(scripts.iter().flat_map(|script| &script.real_files));
    siblings::drop_unrelated(&settings.root, in_use, &mut changed);
    if changed.is_empty() {
        return Affected::Nothing;
    }
    let mut by_file: FxHashMap<&Path, Vec<usize>> = FxHashMap::default();
    for (position, script) in scripts.iter().enumerate() {
        script.real_files.iter().for_each(|file| by_file.entry(file).or_default().push(position));
    }
    // A sync rule can make an instance of any file that is mounted.
    let is_inert = |path: &Path| has_extension(path, &INERT) && !mounts.iter().any(|mount| path.starts_with(mount));
    let snapshots: Vec<_> = plan.specs.iter().map(Spec::snapshot_file).collect();
    let (mut seeds, snapshot_files) = (Vec::new(), FxHashSet::from_iter(snapshots.iter().flatten()));
    for path in changed.iter().filter(|path| !is_inert(path)) {
        match by_file.get(&*real(path)) {
            _ if snapshot_files.contains(path) => {}
            Some(positions) if !is_inlined(path) => seeds.extend(positions),
            _ => return Affected::Everything(path.clone()),
        }
    }
    seeds.extend((0..scripts.len()).filter(|&position| reads_files(settings.security, &scripts[position].source)));
    // What a custom runner reads cannot be known.
    let is_custom = |spec: &Spec| matches!(spec.form, form::Form::Custom { .. });
    if seeds.is_empty() && !plan.specs.iter().any(is_custom) && changed.iter().all(|path| is_inert(path)) {
        return Affected::Nothing;
    }

    let (has_changed_code, changed) = (!seeds.is_empty(), FxHashSet::from_iter(changed));
    let reached = spread(&plan.template.place, &scripts, seeds);
    let reached = scripts.iter().zip(reached).filter_map(|(script, is_reached)| is_reached.then_some(script));
    let (nodes, files): (FxHashSet<_>, FxHashSet<_>) = reached.map(|script| (script.node, script.file)).unzip();
    let has_file = |file: &Path| files.contains(&Some(file));
    if let Some(setup) = settings.setup_files.iter().find(|file| has_file(file)) {
        return Affected::Everything(setup.clone());
    }
    let is_affected = |(spec, snapshot): (&Spec, &Option<PathBuf>)| {
        is_custom(spec)
            || spec.kind.is_e2e() && has_changed_code
            || spec.node.is_some() && nodes.contains(&spec.node)
            || spec.file.as_deref().is_some_and(has_file)
            || snapshot.as_ref().is_some_and(|snapshot| changed.contains(snapshot))
            || spec.jest_config.as_ref().is_some_and(|config| match config {
                ModuleId::Instance(Instance(node)) => nodes.contains(&Some(*node)),
                ModuleId::File(file) => has_file(file),
            })
    };
    Affected::Specs(plan.specs.iter().zip(&snapshots).map(is_affected).collect())
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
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
        let on_disk = Option::map(file, module_path).and_then(|path| Some(format!("/{}", path.file_name()?.to_str()?)));
        let names = Option::map(node, |node| place.node(node).name.clone()).into_iter().chain(on_disk);
        let source = form::without_comments(&form::source(Some(place), node, file));
        // A compiler knows a linked package's output by its real path, and our own by the one that we gave it.
        let real_file = file.map(real);
        let source_of = |output: &Path| Some(plan.sources.authored(output)).filter(|it| *it != output).map(real);
        let authored = file.into_iter().chain(real_file.as_deref()).find_map(source_of);
        Script {
            node,
            file,
            source: if file.is_some() { source } else { without_escapes(&source) },
            authored: authored.as_deref().map(read_script).unwrap_or_default(),
            real_files: real_file.into_iter().chain(authored).collect(),
            names: names.collect(),
        }
    };
    scripts.map(script).collect()
}

/// Code that perilune writes spells all but letters and digits as `\NNN`.
fn without_escapes(source: &str) -> String {
    let mut pieces = source.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escaped = piece.split_at_checked(3).and_then(|(digits, rest)| Some((digits.parse().ok()?, rest)));
        let (byte, rest) = escaped.unwrap_or((b'\\', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn last_word(name: &str) -> &str {
    words(name).next_back().unwrap_or_default()
}

/// What a script is known by, to those that need it.
#[derive(PartialEq, Eq, Hash)]
enum Handle<'a> {
    Name(&'a str),
    Node(NodeId),
    /// That of which it is the `init` file.
    Folder(&'a Path),
}

impl Script<'_> {
    fn handles(&self) -> impl Iterator<Item = Handle<'_>> {
        let folder = self.file.and_then(|file| file.parent().filter(|folder| *folder == module_path(file)));
        self.names
            .iter()
            .map(|name| Handle::Name(name))
            .chain(self.node.map(Handle::Node))
            .chain(folder.map(Handle::Folder))
    }

    /// All that is above it, if it may reach that unnamed, as `script.Parent` and `"./"` do.
    fn climbed(&self, place: &Place) -> Vec<Handle<'_>> {
        let signs = ["Parent)", "Parent ", "Parent\n", "Parent\r", "Parent,", "./\"", "./'", ".\"", ".'", "init"];
        if !signs.iter().any(|sign| self.source.contains(sign) || self.authored.contains(sign)) {
            return Vec::new();
        }
        let in_tree = std::iter::successors(self.node, |&node| place.node(node).parent).map(Handle::Node);
        in_tree.chain(self.file.into_iter().flat_map(Path::ancestors).map(Handle::Folder)).collect()
    }
}

/// Marks the `pending` scripts, and all that need them.
fn spread(place: &Place, scripts: &[Script], mut pending: Vec<usize>) -> Vec<bool> {
    let mut by_last_word: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
    for name in scripts.iter().flat_map(|script| &script.names) {
        by_last_word.entry(last_word(name)).or_default().insert(name);
    }
    let (mut needing, has_changes) = (FxHashMap::<Handle, Vec<usize>>::default(), !pending.is_empty());
    for (position, script) in scripts.iter().enumerate() {
        let used: FxHashSet<_> = words(&script.source).chain(words(&script.authored)).chain([""]).collect();
        let candidates = used.iter().filter_map(|word| by_last_word.get(word)).flatten().copied();
        let mentioned = candidates
            .filter(|name| used.contains(name) || script.source.contains(name) || script.authored.contains(name));
        for handle in mentioned.map(Handle::Name).chain(script.climbed(place)) {
            needing.entry(handle).or_default().push(position);
        }
        if has_changes && needs_everything(script, &|word| by_last_word.contains_key(word)) {
            pending.push(position);
        }
    }
    let mut reached = vec![false; scripts.len()];
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut reached[position], true) {
            pending.extend(scripts[position].handles().filter_map(|handle| needing.remove(&handle)).flatten());
        }
    }
    reached
}

fn needs_everything(script: &Script, is_module: &dyn Fn(&str) -> bool) -> bool {
    // roblox-ts loads through this, and each caller names what it wants.
    if script.names.iter().any(|name| name == "RuntimeLib") {
        return false;
    }
    words(&script.source).any(|word| word == "boot") || has_unnamed_require(&script.source, is_module)
}
