//! How a spec must be loaded, as far as its source can say before it runs.

use std::borrow::Cow;
use std::path::Path;

use crate::place::{NodeId, Place, read_script};
use crate::syntax::names_jest;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// What it returns, or declares as it loads, decides its dialect.
    Module,
    /// It and its modules need Jest's `require` and globals.
    Jest,
    /// One of the product's own modules, with Lutest tests in it.
    Inline,
    /// It is one test.
    Script,
    /// It is the script of `perilune run`.
    Main,
    /// The runner at this position in the settings judges it, in one process with the rest if `is_shared`.
    Custom { runner: usize, is_shared: bool },
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Jest => "jest",
            Self::Inline => "inline",
            Self::Script => "script",
            Self::Main => "main",
            Self::Custom { .. } => "custom",
        }
    }

    /// A spec that reaches Jest through a helper is not seen here, and finds out when it loads.
    pub(super) fn of_source(source: &str) -> Self {
        if names_jest(source) { Self::Jest } else { Self::Module }
    }
}

pub(super) fn source<'a>(place: Option<&'a Place>, node: Option<NodeId>, file: Option<&Path>) -> Cow<'a, str> {
    match place.zip(node) {
        Some((place, node)) => place.node(node).source().unwrap_or_default().into(),
        None => file.map(read_script).unwrap_or_default().into(),
    }
}
