//! `@lune/process`: this process, and its children.
//!
//! `exec` runs a program to its end, and `child` is one that the script talks to. `launch` reads the options that both
//! take. Under `perilune test`, a spec shares its process with the run. So `exit` ends only that spec's step, and its
//! children's output is kept with its results.

mod child;
mod exec;
mod launch;

use std::env;
use std::ffi::OsStr;

use super::binding::{Object, OsText, push_library};
use super::host::{self, Exit, SpecEffects};
use super::stream::{Reader, Writer};
use crate::config::cloud::KEY_VARIABLES;
use crate::engine::{Context, Scope};
use crate::vm::{Lua, Ref, Result, Ret};

pub const NAME: &str = "@lune/process";

/// Each world has its own table, so that what one spec sets in `env` does not reach the next.
#[derive(Default)]
struct OwnCopy(Option<Ref>);

pub fn push(scope: &Scope) -> Result<()> {
    child::Child::register(scope);
    Reader::register(scope);
    Writer::register(scope);
    push_library(scope, &[("exit", exit), ("exec", exec::exec), ("create", child::create)])
}

/// The library's functions are on top of the stack.
pub fn replace_with_own_copy(scope: &Scope) {
    let (functions, own) = (scope.top(), scope.world.states.get::<OwnCopy>());
    let mut own = own.borrow_mut();
    let library = own.0.get_or_insert_with(|| {
        let library = scope.push_shallow_copy(functions);
        describe_process(scope, library);
        scope.freeze(library);
        scope.hold_top()
    });
    scope.pop(1);
    scope.push(&*library);
}

fn describe_process(scope: &Scope, library: i32) {
    scope.set_field(library, "os", env::consts::OS);
    scope.set_field(library, "arch", env::consts::ARCH);
    scope.set_field(library, "endianness", if cfg!(target_endian = "big") { "big" } else { "little" });
    let folder = host::current_folder(scope).unwrap_or_default();
    scope.set_field(library, "cwd", OsText(folder.join("").into()));

    let script = host::script(scope);
    scope.push(script.iter().flat_map(|script| &script.args).cloned().map(OsText).collect::<Vec<_>>());
    scope.freeze(scope.top());
    scope.store(library, "args");

    let variables = scope.push_table(0, 64);
    for (name, value) in env::vars_os().filter(|(name, _)| script.is_some() || !is_key(name)) {
        scope.set_field(variables, OsText(name), OsText(value));
    }
    scope.store(library, "env");
}

/// Whether a variable holds the Open Cloud key, which no spec may see.
fn is_key(name: &OsStr) -> bool {
    KEY_VARIABLES.iter().any(|key| name.eq_ignore_ascii_case(key))
}

fn exit(lua: &Lua) -> Result<Ret> {
    let (scope, asked) = (Scope::of(lua)?, lua.opt::<f64>(1)?.unwrap_or(0.0));
    // Systems keep only the low byte, by which 256 failures would be a success.
    let code = if f64::from(asked as u8) == asked { asked as i32 } else { 1 };
    if let Some(script) = host::script(&scope) {
        std::process::exit((script.exit_code)(&scope, code));
    }
    let exit = Exit { code, context: Context::current(lua), traceback: lua.traceback() };
    scope.world.states.get::<SpecEffects>().borrow_mut().exit.get_or_insert(exit);
    scope.yielding_thread().map(|_| Ret::Yield)
}
