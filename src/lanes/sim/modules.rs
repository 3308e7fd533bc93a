//! The part of the host that loads modules. In Luau a module is its ModuleScript, or a file's path.

use std::path::Path;

use crate::engine::{Context, ModuleId, Scope};
use crate::vm::{Error, Lua, Nil, Result, Ret};

pub fn push(lua: &Lua, module: &ModuleId) {
    match module {
        ModuleId::Instance(instance) => lua.push(*instance),
        ModuleId::File(path) => lua.push(&*path.to_string_lossy()),
    }
}

fn first_argument(lua: &Lua) -> Result<ModuleId> {
    let file = || Ok(ModuleId::File(Path::new(lua.arg::<&str>(1)?).into()));
    lua.read(1).map(ModuleId::Instance).map_or_else(file, Ok)
}

pub fn require(lua: &Lua) -> Result<Ret> {
    Scope::of(lua)?.require_leniently(first_argument(lua)?)
}

pub fn resolve(lua: &Lua) -> Result<Ret> {
    let (scope, from, path) = (Scope::of(lua)?, first_argument(lua)?, lua.arg(2)?);
    match (scope.push_library(path)?, scope.resolve(&from, path)) {
        (false, Some(module)) => push(lua, &module),
        _ => lua.push(Nil),
    }
    Ok(Ret::Values(1))
}

pub fn load_chunk(lua: &Lua) -> Result<Ret> {
    match Scope::of(lua)?.push_script(&first_argument(lua)?) {
        Ok(()) => Ok(Ret::Values(1)),
        // The message already has its script and line.
        Err(message) => {
            lua.push(message);
            Err(Error::OnStack)
        }
    }
}

pub fn set_preparing(lua: &Lua) -> Result<Ret> {
    let context = Context::current(lua);
    Context { is_preparing: lua.arg(1)?, ..context }.apply(&lua.current_thread());
    lua.ret(context.is_preparing)
}
