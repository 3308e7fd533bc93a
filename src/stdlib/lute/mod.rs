//! What Lute's libraries need beyond `@lune/*`. The libraries themselves are Luau, in `lib/lute/`.
//!
//! That Luau calls `@lune/*` wherever it can. What is left is here: open files and links in `files`, changes to them
//! in `watching`, and JSON that keeps its nulls in `json`.

mod files;
mod json;
mod watching;

use std::env::{self, consts};
use std::io;
use std::path::PathBuf;

use super::binding::set_functions;
use super::host;
use crate::engine::Scope;
use crate::vm::{Error, Lua, Native, Result, Ret};

const PROCESS: [(&str, Native); 4] = [
    ("cwd", |lua| path(lua, host::current_folder(&Scope::of(lua)?))),
    ("execPath", |lua| path(lua, env::current_exe())),
    ("homedir", |lua| path(lua, env::home_dir().ok_or_else(|| io::Error::other("this user has no home folder")))),
    ("pid", |lua| lua.ret(std::process::id())),
];

const SYSTEM: [(&str, Native); 2] = [
    ("tmpdir", |lua| path(lua, Ok(env::temp_dir().components().collect()))),
    ("threadCount", |lua| lua.ret(crate::os::core_count().get())),
];

pub fn push(scope: &Scope) -> Result<()> {
    let module = scope.push_table(0, 4);
    scope.set_function(module, "decodeJson", json::decode);
    // The script's arguments end the command line, and its name comes just before them.
    scope.set_function(module, "scriptName", |lua| {
        let name = host::script(&Scope::of(lua)?).and_then(|script| env::args_os().rev().nth(script.args.len()));
        lua.ret(name.map(|name| name.to_string_lossy().into_owned()))
    });
    for (name, functions) in
        [("fs", &files::FUNCTIONS[..]), ("process", &PROCESS), ("system", &SYSTEM), ("watching", watching::FUNCTIONS)]
    {
        let table = scope.push_table(0, functions.len());
        set_functions(scope, table, functions);
        scope.store(module, name);
    }
    // Lute names these as `uname` does.
    let (os, arch) = match (consts::OS, consts::ARCH) {
        ("linux", arch) => ("Linux", arch),
        ("macos", "aarch64") => ("Darwin", "arm64"),
        ("macos", arch) => ("Darwin", arch),
        ("windows", arch) => ("Windows_NT", arch),
        other => other,
    };
    let system = scope.push_field(module, "system");
    scope.set_field(system, "os", os);
    scope.set_field(system, "arch", arch);
    scope.pop(1);
    Ok(())
}

fn path(lua: &Lua, path: io::Result<PathBuf>) -> Result<Ret> {
    lua.ret(&*path.map_err(|error| Error::Message(error.to_string()))?.to_string_lossy())
}
