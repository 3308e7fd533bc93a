//! The `[[jest-projects]]` setting: groups of Jest specs, each with its own setup and options.

use std::path::PathBuf;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, json};

use super::jest_options::OPTIONS;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct JestProject {
    /// The project's name. By default it has none.
    pub name: Option<String>,
    /// Its specs lie beneath this path in the tree, such as `ReplicatedStorage/shared`. By default, anywhere.
    pub instance: Option<String>,
    /// Its specs, or their compiled output, lie in this folder. By default, anywhere.
    pub folder: Option<PathBuf>,
    /// Globs for its source files. A module that one matches becomes a spec.
    pub include: Vec<String>,
    /// Globs for source files to leave out.
    pub exclude: Vec<String>,
    /// Regular expressions for its source files. A module that one matches becomes a spec.
    pub include_patterns: Vec<String>,
    /// Regular expressions for source files to leave out.
    pub exclude_patterns: Vec<String>,
    /// Jest's `setupFiles`: Luau or TypeScript files, or paths in the tree.
    pub setup_files: Vec<String>,
    /// Jest's `setupFilesAfterEnv`: Luau or TypeScript files, or paths in the tree.
    pub setup_files_after_env: Vec<String>,
    /// Jest's `snapshotSerializers`: Luau or TypeScript files, or paths in the tree.
    pub snapshot_serializers: Vec<String>,
    /// Jest's options, such as `{ clearMocks = true }`.
    #[schemars(schema_with = "options_schema")]
    pub options: Options,
}

#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct Options(pub toml::Table);

impl TryFrom<toml::Table> for Options {
    type Error = String;
    fn try_from(options: toml::Table) -> Result<Self, String> {
        for (name, value) in &options {
            let (fits, wanted) = match name.as_str() {
                "testTimeout" => (value.is_integer() || value.is_float(), "a number"),
                "snapshotFormat" => (value.is_table(), "a table"),
                name if OPTIONS.contains(&name) => (value.is_bool(), "true or false"),
                _ => return Err(format!("`{name}` is not one of {}", OPTIONS.join(", "))),
            };
            if !fits {
                return Err(format!("{name} must be {wanted}"));
            }
        }
        Ok(Self(options))
    }
}

fn options_schema(_: &mut SchemaGenerator) -> Schema {
    let describe = |name: &str| {
        let kind = match name {
            "testTimeout" => "number",
            "snapshotFormat" => "object",
            _ => "boolean",
        };
        let description = format!("Jest's `{name}`. By default it is not set.");
        (name.to_owned(), json!({ "description": description, "type": kind }))
    };
    json_schema!({ "type": "object", "additionalProperties": false, "properties": Map::from_iter(OPTIONS.map(describe)) })
}

impl JestProject {
    /// Each of Jest's options that lists modules, with its entries.
    pub fn module_lists(&self) -> [(&'static str, &[String]); 3] {
        [
            ("setupFiles", &self.setup_files),
            ("setupFilesAfterEnv", &self.setup_files_after_env),
            ("snapshotSerializers", &self.snapshot_serializers),
        ]
    }
}
