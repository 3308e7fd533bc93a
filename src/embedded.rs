//! `runtime/`, `lib/` and `harness/`, which `build.rs` compiles into the binary.

use std::path::Path;

use crate::config::{normalize, relative};

pub const ALIAS: &str = "@perilune";
/// The module that runs a job.
pub const ENTRY: &str = "@perilune/main";

pub struct Module {
    /// Such as `lib/testez/front`.
    pub name: &'static str,
    pub source: &'static [u8],
    pub bytecode: &'static [u8],
}

pub static MODULES: &[Module] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// The module that a string in a `require` means.
pub fn library_named(path: &str) -> Option<String> {
    let name = match path.strip_prefix(ALIAS) {
        Some("") => "lib/perilune".into(),
        Some(rest) if rest.starts_with('/') => relative(Path::new(""), &normalize("lib".as_ref(), &rest[1..])),
        _ if path == "@std/test" => "lib/lute/test".into(),
        _ if path == "@lutest" => "lib/lutest".into(),
        _ => return None,
    };
    MODULES.iter().any(|module| module.name == name).then_some(name)
}

/// What `path` means in a `require` by one of these modules.
pub fn sibling_path(caller: &str, path: &str) -> String {
    if path.starts_with('@') { path.to_owned() } else { format!("{ALIAS}/../{caller}/../{path}") }
}
