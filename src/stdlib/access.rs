//! Who may use these libraries. Game code may not: it would pass here, and fail in Roblox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Happening, ModuleId, Scope};
use crate::place::{Dependencies, NodeId};
use crate::vm::{Result, fail};

const GUARDED: [&str; 4] = ["@lune/", "@lute/", "@std/", "@perilune/lute/"];
/// A test framework, which modules with tests inside them require.
const UNGUARDED: &str = "@std/test";
const TEST_FOLDERS: [&str; 5] = ["test", "tests", "spec", "specs", "__tests__"];

/// The scripts in a place that are no part of the game.
#[derive(Default)]
pub struct TestCode {
    pub root: PathBuf,
    pub specs: Vec<NodeId>,
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    pub dependencies: Dependencies,
}

impl TestCode {
    fn has_file(&self, file: &Path) -> bool {
        let mut folders = file.strip_prefix(&self.root).ok().and_then(Path::parent).into_iter().flatten();
        let is_for_tests =
            |name: &str| TEST_FOLDERS.contains(&name) || name.ends_with(".spec") || name.ends_with(".test");
        self.paths.iter().any(|path| file.starts_with(path))
            || folders.any(|name| is_for_tests(&name.to_string_lossy().to_lowercase()))
                && !self.dependencies.contains(file)
    }
}

/// The files outside the place that have been required. One that game code reaches is game code too.
#[derive(Default)]
struct Unmounted(FxHashMap<Arc<Path>, File>);

#[derive(Default)]
struct File {
    is_game_code: bool,
    requires: FxHashSet<Arc<Path>>,
    /// One of the guarded libraries that it has been given.
    library: Option<String>,
}

fn is_game_code(scope: &Scope, module: &ModuleId) -> bool {
    match module {
        ModuleId::File(file) => {
            scope.world.states.get::<Unmounted>().borrow().0.get(file).is_some_and(|file| file.is_game_code)
        }
        ModuleId::Instance(script) => !scope.stored_script(*script).is_some_and(|(id, stored)| {
            let test_code = scope.world.states.get::<TestCode>();
            let test_code = test_code.borrow();
            let is_in_tests = stored.file.as_ref().is_some_and(|file| test_code.has_file(file));
            stored.is_added || test_code.specs.contains(&id) || is_in_tests
        }),
    }
}

fn refusal(library: &str) -> String {
    format!("{library} does not exist in Roblox, so game code cannot require it; only specs and their helpers can")
}

/// Refuses game code, and keeps any other caller's tests in the simulator, the one place where they can run.
pub fn admit(scope: &Scope, caller: Option<&ModuleId>, path: &str) -> Result<()> {
    if path.starts_with(UNGUARDED) || !GUARDED.iter().any(|prefix| path.starts_with(prefix)) {
        return Ok(());
    }
    if caller.map_or(scope.world.has_game(), |caller| is_game_code(scope, caller)) {
        return fail(refusal(path));
    }
    if let Some(ModuleId::File(file)) = caller.filter(|_| scope.world.has_game()) {
        scope.world.states.get::<Unmounted>().borrow_mut().0.entry(file.clone()).or_default().library =
            Some(path.into());
    }
    scope.record(Happening::Steered);
    Ok(())
}

/// Refuses game code a file that a spec has already loaded, if that led to one of the libraries.
pub fn admit_file(scope: &Scope, caller: &ModuleId, file: &Arc<Path>) -> std::result::Result<(), String> {
    if !scope.world.has_game() {
        return Ok(());
    }
    let (is_for_game, unmounted) = (is_game_code(scope, caller), scope.world.states.get::<Unmounted>());
    let files = &mut unmounted.borrow_mut().0;
    if let ModuleId::File(caller) = caller {
        files.entry(caller.clone()).or_default().requires.insert(file.clone());
    }
    let mut reached: IndexSet<_> = is_for_game.then(|| file.clone()).into_iter().collect();
    let mut next = 0;
    while let Some(path) = reached.get_index(next) {
        if let Some(file) = files.get(path).filter(|file| !file.is_game_code) {
            file.library.as_deref().map_or(Ok(()), |library| Err(refusal(library)))?;
            reached.extend(file.requires.iter().cloned());
        }
        next += 1;
    }
    reached.into_iter().for_each(|path| files.entry(path).or_default().is_game_code = true);
    Ok(())
}
