//! The flags that say which real engine to use.

use std::num::{NonZeroU64, NonZeroUsize};

use clap::Args;

use crate::config::{Backend, Settings};

#[derive(Args)]
pub struct CloudFlags {
    /// The Open Cloud experience, which must be one for tests
    #[arg(long, value_name = "ID", visible_alias = "universeId")]
    universe_id: Option<NonZeroU64>,

    /// The place in it
    #[arg(long, value_name = "ID", visible_alias = "placeId")]
    place_id: Option<NonZeroU64>,
}

impl CloudFlags {
    pub fn apply(&self, settings: &mut Settings) {
        settings.cloud.flagged_ids = [self.universe_id, self.place_id];
    }
}

#[derive(Args)]
#[command(next_help_heading = "Real engines")]
pub struct EngineFlags {
    /// Where specs run [default: auto]
    #[arg(long, value_name = "NAME", env = "PERILUNE_BACKEND")]
    backend: Option<Backend>,

    /// Ask the engine again, instead of trusting its earlier passes
    #[arg(long)]
    fresh: bool,

    #[command(flatten)]
    cloud: CloudFlags,

    /// How many Open Cloud tasks run at once [default: 1]
    #[arg(long, value_name = "N", env = "PERILUNE_PARALLEL")]
    parallel: Option<NonZeroUsize>,
}

impl EngineFlags {
    pub fn apply(&self, settings: &mut Settings) {
        settings.backend = self.backend.unwrap_or(settings.backend);
        settings.is_fresh = self.fresh;
        settings.cloud.parallel = self.parallel.unwrap_or(settings.cloud.parallel);
        self.cloud.apply(settings);
    }
}
