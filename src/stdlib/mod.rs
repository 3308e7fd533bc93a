//! The libraries that scripts and specs use to reach the real machine, such as `@lune/fs`.
//!
//! Each is made when it is first required, and kept for the life of the VM. What differs between
//! worlds, such as open sockets, belongs to the world, and ends with it.

pub mod access;
mod binding;
mod datetime;
mod format;
mod fs;
mod globals;
mod host;
mod io;
mod luau;
mod lute;
mod net;
mod process;
mod regex;
mod roblox;
mod serde;
mod stdio;
mod stream;
mod test_code;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub use globals::install_globals;
pub use host::{Channel, Exit, SpecEffects, start_script, write_out};
pub use io::{Leftover, awaited_io, end_io};
pub use test_code::TestCode;

use crate::engine::Scope;
use crate::vm::{Ref, Result, fail};

/// Pushes a library's table.
type Builder = fn(&Scope) -> Result<()>;

const LIBRARIES: &[(&str, Builder)] = &[
    ("@lune/datetime", datetime::push),
    ("@lune/fs", fs::push),
    ("@lune/luau", luau::push),
    ("@lune/net", net::push),
    (process::NAME, process::push),
    ("@lune/regex", regex::push),
    ("@lune/roblox", roblox::push),
    ("@lune/serde", serde::push),
    ("@lune/stdio", stdio::push),
    ("@lune/task", push_task),
    ("@lute/perilune", lute::push),
];

#[derive(Default)]
pub struct Stdlib {
    made: RefCell<FxHashMap<&'static str, Ref>>,
}

impl Stdlib {
    /// Whether `path` can mean nothing but one of these libraries.
    pub fn claims(path: &str) -> bool {
        path.starts_with("@lune/") || LIBRARIES.iter().any(|(name, _)| *name == path)
    }

    pub fn push(&self, scope: &Scope, path: &str) -> Result<()> {
        let Some(&(name, build)) = LIBRARIES.iter().find(|(name, _)| *name == path) else {
            return fail(no_such_library(path));
        };
        if !self.made.borrow().contains_key(name) {
            let top = scope.top();
            build(scope)?;
            self.made.borrow_mut().insert(name, scope.hold_top());
            scope.truncate(top);
        }
        scope.push(&self.made.borrow()[name]);
        if name == process::NAME {
            process::replace_with_own_copy(scope);
        }
        Ok(())
    }
}

fn no_such_library(path: &str) -> String {
    let names: Vec<_> = LIBRARIES.iter().filter_map(|(name, _)| name.strip_prefix("@lune/")).collect();
    format!("there is no library {path}; @lune has {}", names.join(", "))
}

/// There is one scheduler, so this is the engine's own `task`.
fn push_task(scope: &Scope) -> Result<()> {
    scope.push_field(scope.push_globals(), "task");
    Ok(())
}
