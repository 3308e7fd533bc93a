//! Which files a project's settings come from.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::foreign::{self, Translation};
use super::{FILE_NAME, Problem, Settings, normalize, parse, parse_toml, read_text, relative};

/// Whether a `perilune.toml` is laid over jest-roblox-cli's config, and over which.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected the path of a jest.config, or true or false")]
pub enum JestConfig {
    IsRead(bool),
    File(PathBuf),
}

/// Other runners' files are read if there is no `perilune.toml`, and Jest's also if it is named.
pub(super) fn read(root: &Path, named: Option<&Path>) -> Result<Settings, Problem> {
    let file = root.join(FILE_NAME);
    if !file.exists() {
        return from_translation(Translation::of_all(root, named)?);
    }
    let text = read_text(&file)?;
    let mut settings = parse(&text)?;
    let jest_config = match (named, &settings.jest_config) {
        (Some(file), _) => Some(file.to_owned()),
        (None, Some(JestConfig::File(path))) => Some(normalize(root, path)),
        (None, Some(JestConfig::IsRead(is_read))) => is_read.then(|| foreign::find_jest_config(root)).flatten(),
        (None, None) => {
            settings.notes.extend(foreign::find_jest_config(root).map(|file| {
                format!("{} is not read: set `jest-config` in {FILE_NAME} to true or false", relative(root, &file))
            }));
            None
        }
    };
    let Some(jest_config) = jest_config else { return Ok(settings) };
    let mut translation = Translation::of_jest(root, &jest_config)?;
    foreign::merge(&mut translation.table, parse_toml(FILE_NAME, &text)?);
    from_translation(translation)
}

fn from_translation(Translation { table, sources, notes }: Translation) -> Result<Settings, Problem> {
    let settings = table.try_into::<Settings>();
    let problem = |error: toml::de::Error| format!("{}: {}", sources.join(", "), error.message());
    Ok(Settings { notes, ..settings.map_err(|error| Problem::new(problem(error), "see docs/switching.md"))? })
}
