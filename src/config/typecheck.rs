//! The `[typecheck]` settings.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Typecheck {
    pub enabled: bool,
    /// Whether no other test runs.
    pub only: bool,
    pub tsconfig: Option<PathBuf>,
    /// Files that declare globals to luau-lsp.
    pub definitions: Vec<PathBuf>,
}
