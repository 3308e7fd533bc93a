//! Loading perilune's own Luau. A VM loads each module once, and keeps it for all its worlds.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lute;
use crate::embedded::{ALIAS, MODULES, library_named, sibling_path};
use crate::engine::{Libraries, ModuleId, Scope};
use crate::stdlib::{self, Stdlib};
use crate::vm::{self, Bytecode, Ref, Result, Ret, fail};

#[derive(Default)]
pub struct Embedded {
    loaded: RefCell<FxHashMap<usize, Ref>>,
    /// The position in `MODULES` that each path has led to.
    positions: RefCell<FxHashMap<String, usize>>,
    /// The `require` that these modules use among themselves.
    require: RefCell<Option<Ref>>,
    stdlib: Stdlib,
}

impl Libraries for Embedded {
    fn push(&self, scope: &Scope, path: &str) -> Result<bool> {
        match self.position_of(path) {
            Some(position) => self.push_module(scope, position).map(|()| true),
            None => self.stdlib.push(scope, path),
        }
    }

    fn replacement(&self, scope: &Scope, caller: Option<&ModuleId>, path: &str) -> Result<Option<ModuleId>> {
        lute::own_module(scope, caller, path)
    }

    fn admit(&self, scope: &Scope, caller: Option<&ModuleId>, path: &str) -> Result<()> {
        stdlib::admit(scope, caller, path)
    }

    fn admit_file(&self, scope: &Scope, caller: &ModuleId, file: &Arc<Path>) -> std::result::Result<(), String> {
        stdlib::admit_file(scope, caller, file)
    }
}

impl Embedded {
    fn position_of(&self, path: &str) -> Option<usize> {
        let mut positions = self.positions.borrow_mut();
        if !positions.contains_key(path) {
            let name = library_named(path).or_else(|| lute::module_named(path))?;
            positions.insert(path.to_owned(), MODULES.iter().position(|module| module.name == name)?);
        }
        Some(positions[path])
    }

    fn push_module(&self, scope: &Scope, position: usize) -> Result<()> {
        if let Some(value) = self.loaded.borrow().get(&position) {
            scope.push(value);
            return Ok(());
        }
        let module = &MODULES[position];
        let environment = scope.push_environment();
        scope.push(&*self.require.borrow_mut().get_or_insert_with(|| {
            scope.push_function("require", require_sibling);
            scope.hold_top()
        }));
        scope.bind_number(position as f64);
        scope.store(environment, "require");
        scope.freeze(environment);
        scope.load_chunk(&Bytecode::of_embedded(module), &format!("{ALIAS}/{}", module.name), environment);
        scope.call(0, 1);
        scope.remove(environment);
        self.loaded.borrow_mut().insert(position, scope.hold(scope.top()));
        Ok(())
    }
}

fn require_sibling(lua: &vm::Lua) -> Result<Ret> {
    let (scope, path) = (Scope::of(lua)?, lua.arg::<&str>(1)?);
    let caller = MODULES[lua.bound_number() as usize].name;
    if scope.push_library(&sibling_path(caller, path))? {
        Ok(Ret::Values(1))
    } else {
        fail(format!("no module {path}"))
    }
}
