//! The flags that say which real engine to use.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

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

    /// The Studio to launch, or `false` for none [default: the installed one]
    #[arg(long, value_name = "PATH", env = "PERILUNE_STUDIO_PATH", visible_alias = "studioPath")]
    studio_path: Option<PathBuf>,

    /// Show the Studio that is launched
    #[arg(long)]
    headed: bool,

    /// Give each spec file a playtest of its own in Studio
    #[arg(long)]
    isolated: bool,

    /// The name or id of the open place to use, if Studio has several
    #[arg(long, value_name = "PLACE")]
    studio_window: Option<String>,
}

impl EngineFlags {
    pub fn apply(&self, settings: &mut Settings) {
        settings.backend = self.backend.unwrap_or(settings.backend);
        settings.is_fresh = self.fresh;
        settings.cloud.parallel = self.parallel.unwrap_or(settings.cloud.parallel);
        self.cloud.apply(settings);
        let studio = &mut settings.studio;
        studio.path = self.studio_path.as_ref().and_then(|path| std::path::absolute(path).ok()).or(studio.path.take());
        studio.is_ignored = self.studio_path.as_ref().is_some_and(|path| path.as_os_str() == "false");
        studio.window = self.studio_window.clone().or(studio.window.take());
        studio.headed |= self.headed;
        studio.isolated |= self.isolated;
    }
}
