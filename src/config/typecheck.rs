//! The `[typecheck]` settings.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Typecheck {
    /// Add a test for each `*.spec-d.*` and `*.test-d.*` file.
    pub enabled: bool,
    /// Run the type tests, and no others.
    pub only: bool,
    /// TypeScript's config file.
    #[schemars(extend("default" = "tsconfig.json"))]
    pub tsconfig: Option<PathBuf>,
    /// Files that declare globals to luau-lsp, besides those that are found.
    pub definitions: Vec<PathBuf>,
}
