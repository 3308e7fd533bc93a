//! The kinds of value that top-level settings take.

use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Deserializer, de};

#[derive(Clone, PartialEq)]
pub enum ProjectChoice {
    Automatic,
    /// Plain Luau, with no `game`.
    None,
    File(PathBuf),
}

impl<'de> Deserialize<'de> for ProjectChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::Boolean(true) => Ok(Self::Automatic),
            toml::Value::Boolean(false) => Ok(Self::None),
            toml::Value::String(path) => Ok(Self::File(path.into())),
            _ => Err(de::Error::custom("expected the path of a project file, or false")),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;
    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let duration = Duration::try_from_secs_f64(seconds).ok().filter(|duration| !duration.is_zero());
        duration.map(Self).ok_or("expected a number of seconds above zero")
    }
}

/// Patterns for paths from the project's root. One that names a folder covers all beneath it.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    set: GlobSet,
    /// The patterns that have no wildcard.
    pub plain_paths: Vec<PathBuf>,
}

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;
    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let (mut set, mut plain_paths) = (GlobSetBuilder::new(), Vec::new());
        for pattern in patterns {
            let pattern = pattern.replace('\\', "/");
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            set.add(Glob::new(pattern)?).add(Glob::new(&format!("{pattern}/**"))?);
            plain_paths.extend((!pattern.contains(['*', '?', '[', '{'])).then(|| pattern.into()));
        }
        Ok(Self { set: set.build()?, plain_paths })
    }
}

impl Globs {
    pub fn matches(&self, text: impl AsRef<Path>) -> bool {
        self.set.is_match(text)
    }

    /// As [`Self::matches`], for a file's path from `root`.
    pub fn covers(&self, root: &Path, file: &Path) -> bool {
        !self.set.is_empty() && self.matches(file.strip_prefix(root).unwrap_or(file))
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SignalBehavior {
    #[serde(alias = "Immediate")]
    Immediate,
    #[serde(alias = "Deferred")]
    Deferred,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Security {
    Game,
    Plugin,
}

/// What an error in a thread that a test started does, in dialects whose own runner ignores it.
#[derive(Clone, Copy, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum BackgroundErrors {
    Warn,
    Fail,
}
