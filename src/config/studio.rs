//! The `[studio]` settings.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Seconds;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Studio {
    /// Studio's program, its folder, or `vinegar`. By default perilune looks for it.
    pub path: Option<PathBuf>,
    /// Whether to act as if none were installed.
    #[serde(skip)]
    pub is_ignored: bool,
    /// Show a Studio that perilune launches.
    pub headed: bool,
    /// Start a playtest for each spec file. Otherwise files share one game.
    pub isolated: bool,
    /// Seconds for each of Studio's start, the playtest's start and the player's arrival.
    pub boot_timeout: Seconds,
    /// Seconds that each spec file is sure to have.
    pub file_timeout: Seconds,
    /// `"normal"` gives a launched Studio up to 15 seconds to close its place.
    pub shutdown: Shutdown,
    /// `"edit"` runs specs that are not e2e in the edit DataModel of a launched Studio, with no playtest.
    pub data_model: DataModel,
    /// The name or place id of the open window to use. By default, the only one that is open.
    pub window: Option<String>,
}

impl Default for Studio {
    fn default() -> Self {
        Self {
            path: None,
            is_ignored: false,
            headed: false,
            isolated: false,
            boot_timeout: Seconds(Duration::from_secs(90)),
            file_timeout: Seconds(Duration::from_secs(300)),
            shutdown: Shutdown::Quick,
            data_model: DataModel::Server,
            window: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shutdown {
    Quick,
    Normal,
}

/// Where specs that are not e2e run.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DataModel {
    Server,
    Edit,
}
