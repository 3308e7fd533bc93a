//! The settings that say which specs go to a real engine, and to which.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Globs, Seconds};

/// What jest-roblox-cli means by `auto`.
pub const AUTO_PARALLEL: NonZeroUsize = NonZeroUsize::new(3).unwrap();

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, clap::ValueEnum, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// The simulator, and an engine for the specs that need one
    Auto,
    /// Only the simulator
    Sim,
    /// A Studio that perilune launches
    StudioCli,
    /// A Studio that is already open
    Studio,
    /// Open Cloud Luau Execution
    OpenCloud,
}

impl Backend {
    pub fn is_engine(self) -> bool {
        !matches!(self, Self::Auto | Self::Sim)
    }
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pins {
    /// Globs or folders whose specs stay in the simulator, whatever the backend.
    pub sim: Globs,
    /// Globs or folders whose specs go to an engine, even if they pass in the simulator.
    pub engine: Globs,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Cloud {
    /// The id of the universe to test in. `PERILUNE_UNIVERSE_ID` outranks it. By default there is none.
    pub universe_id: Option<NonZeroU64>,
    /// The id of the place to test in. `PERILUNE_PLACE_ID` outranks it. By default there is none.
    pub place_id: Option<NonZeroU64>,
    /// How the project reaches the place.
    pub upload: Upload,
    /// How many tasks share a batch of specs, up to 10.
    pub parallel: NonZeroUsize,
    /// Seconds for one task, up to 300.
    pub timeout: Seconds,
    /// Further seconds for a task to start, and the limit on each request.
    pub boot_timeout: Seconds,
    /// The universe and the place that flags name, which outrank variables as the file does not.
    #[serde(skip)]
    pub flagged_ids: [Option<NonZeroU64>; 2],
    /// No file may hold a key.
    #[serde(skip)]
    pub flagged_key: Option<String>,
}

impl Default for Cloud {
    fn default() -> Self {
        Self {
            universe_id: None,
            place_id: None,
            upload: Upload::Bundle,
            parallel: NonZeroUsize::MIN,
            timeout: Seconds(Duration::from_secs(300)),
            boot_timeout: Seconds(Duration::from_secs(90)),
            flagged_ids: [None; 2],
            flagged_key: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Upload {
    /// A model, which a task lays over the place. The place itself never changes.
    Bundle,
    /// A saved version of the place.
    Place,
}
