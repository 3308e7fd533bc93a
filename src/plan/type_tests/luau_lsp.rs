//! What `luau-lsp analyze` needs in order to see the project as its specs do.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::config::{PACKAGE_FOLDERS, Problem, Settings, normalize};
use crate::place::{NodeId, Place, read_script};
use crate::syntax::Lexer;

const SOURCEMAP: &str = "sourcemap.json";
const LIBRARY: &str = "perilune.luau";
/// For a module that perilune supplies, such as a framework that is not installed.
const UNTYPED: &str = "untyped.luau";
const PLAIN_DEFINITIONS: &str = "plain.d.luau";
const FIXED_INPUTS: [(&str, &str); 3] = [
    (LIBRARY, include_str!("../../../types/perilune.luau")),
    (UNTYPED, "return (nil :: any)\n"),
    (
        PLAIN_DEFINITIONS,
        "export type Instance = any\nexport type Player = any\nexport type EnumItem = any\ndeclare task: any\n",
    ),
];

/// Tries each line before the first token.
fn has_in_header(file: &Path, is_it: impl FnMut(&str) -> bool) -> bool {
    let source = read_script(file);
    let end = Lexer::new(&source).next().map_or(source.len(), |token| token.start);
    source[..end].lines().map(str::trim).any(is_it)
}

pub fn is_strict(file: &Path) -> bool {
    has_in_header(file, |line| line == "--!strict")
}

/// A type test in TypeScript is compiled with the rest.
pub fn is_compiled(file: &Path) -> bool {
    has_in_header(file, |line| line.starts_with("-- Compiled with") && line.contains("roblox-ts"))
}

fn input(settings: &Settings, name: &str) -> Result<String, Problem> {
    settings
        .state_path(name)
        .map(|path| settings.show(&path))
        .map_err(|error| Problem::unreadable(&settings.root, error))
}

/// Roblox's definitions, under the names that projects download them to, in the root or a folder of it.
fn downloaded_definitions(root: &Path) -> Option<PathBuf> {
    let is_it = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        (name.starts_with("globalTypes.") || name.starts_with("roblox.")) && name.contains(".d.lua")
    };
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).max_depth(Some(2)).build();
    walk.flatten().map(ignore::DirEntry::into_path).filter(is_it).min_by_key(|file| (file.iter().count(), file.clone()))
}

pub fn arguments(settings: &Settings, has_game: bool, files: &[PathBuf]) -> Result<Vec<String>, Problem> {
    let named: Vec<_> = settings.typecheck.definitions.iter().map(|file| normalize(&settings.root, file)).collect();
    if let Some(missing) = named.iter().find(|file| !file.is_file()) {
        return Err(Problem::new(
            format!("{} does not exist", settings.show(missing)),
            "correct `definitions` under [typecheck]",
        ));
    }
    let downloaded = downloaded_definitions(&settings.root).filter(|file| !named.contains(file));
    let mut definitions: Vec<_> = downloaded.iter().chain(&named).map(|file| settings.show(file)).collect();
    let mut arguments = vec!["analyze".to_owned()];
    if has_game && definitions.is_empty() {
        let hint = "save scripts/globalTypes.d.luau from luau-lsp's repository in the project, or name it in `definitions` under [typecheck]";
        return Err(Problem::refusal(
            "type tests need Roblox's definitions, `globalTypes.d.luau`, which was not found",
            hint,
        ));
    } else if has_game {
        arguments.push(format!("--sourcemap={}", input(settings, SOURCEMAP)?));
    } else if definitions.is_empty() {
        arguments.push("--platform=standard".into());
        definitions.push(input(settings, PLAIN_DEFINITIONS)?);
    }
    arguments.extend(definitions.iter().map(|file| format!("--definitions={file}")));
    arguments.extend(PACKAGE_FOLDERS.map(|folder| format!("--ignore=**/{folder}/**")));
    arguments.extend(files.iter().map(|file| format!("./{}", settings.show(file))));
    Ok(arguments)
}

/// The sourcemap is made from the place, so it needs no Rojo, is never stale, and has perilune's library in it.
pub fn write_inputs(settings: &Settings, place: &Place) -> Result<(), Problem> {
    let sourcemap =
        Sourcemap { settings, place, library: input(settings, LIBRARY)?, untyped: input(settings, UNTYPED)? };
    let sourcemap = sourcemap.node(Place::ROOT).to_string();
    let mut inputs = FIXED_INPUTS.into_iter().chain([(SOURCEMAP, sourcemap.as_str())]);
    inputs
        .try_for_each(|(name, text)| settings.write_state(name, text))
        .map_err(|error| Problem::unreadable(&settings.root, error))
}

struct Sourcemap<'a> {
    settings: &'a Settings,
    place: &'a Place,
    library: String,
    untyped: String,
}

impl Sourcemap<'_> {
    fn node(&self, id: NodeId) -> Value {
        let node = self.place.node(id);
        let file = node.source().map(|_| match &node.file {
            _ if matches!(self.place.names(id)[..], ["ReplicatedStorage", "Perilune" | "LuneTest"]) => {
                self.library.clone()
            }
            Some(file) if file.is_file() => self.settings.show(file),
            _ => self.untyped.clone(),
        });
        let children: Vec<_> = node.children.iter().map(|&child| self.node(child)).collect();
        json!({ "name": node.name, "className": node.class.as_str(), "filePaths": Vec::from_iter(file), "children": children })
    }
}
