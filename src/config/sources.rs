//! Which files a project's settings come from.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::foreign::{self, Reader, Translation};
use super::{FILE_NAME, Problem, Settings, normalize, parse_toml, read_text};

/// Whether a `perilune.toml` is laid over jest-roblox-cli's config, and over which.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the path of a jest.config, or true or false")]
pub enum JestConfig {
    IsRead(bool),
    File(PathBuf),
}

/// Where a project's settings came from.
#[derive(Clone, Default)]
pub struct Source {
    /// Other runners' files that they were read from.
    pub files: Vec<PathBuf>,
    /// What the user should know of how they were read.
    pub notes: Vec<String>,
    /// Their text, whichever files it came from, before any flag.
    pub text: String,
}

/// Other runners' files are read if there is no `perilune.toml`. Jest's config is read beside one too, so
/// that adding one setting of ours does not drop the project's thresholds.
pub(super) fn read(root: &Path, named: Option<&Path>) -> Result<Settings, Problem> {
    let (file, reader) = (root.join(FILE_NAME), Reader::new(root));
    let mut settings = if file.exists() {
        read_own(&reader, &read_text(&file)?, named)?
    } else {
        from_translation(Translation::of_all(&reader, named)?)?
    };
    settings.source.files = reader.into_files();
    Ok(settings)
}

fn read_own(reader: &Reader, text: &str, named: Option<&Path>) -> Result<Settings, Problem> {
    let settings: Settings = parse_toml(FILE_NAME, text)?;
    let jest_config = match (named, &settings.jest_config) {
        (Some(file), _) => Some(file.to_owned()),
        (None, Some(JestConfig::File(path))) => Some(normalize(reader.root, path)),
        (None, Some(JestConfig::IsRead(false))) => None,
        (None, _) => foreign::find_jest_config(reader.root),
    };
    let Some(jest_config) = jest_config else {
        return Ok(Settings { source: Source { text: text.into(), ..Source::default() }, ..settings });
    };
    let mut translation = Translation::of_jest(reader, &jest_config)?;
    foreign::merge(&mut translation.table, parse_toml(FILE_NAME, text)?);
    from_translation(translation)
}

fn from_translation(Translation { table, sources, notes }: Translation) -> Result<Settings, Problem> {
    let source = Source { notes, text: table.to_string(), files: Vec::new() };
    let settings = table.try_into::<Settings>();
    let problem = |error: toml::de::Error| format!("{}: {}", sources.join(", "), error.message());
    Ok(Settings { source, ..settings.map_err(|error| Problem::new(problem(error), "see docs/switching.md"))? })
}
