//! The flags that say which real engine to use.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::Args;

use crate::config::{AUTO_PARALLEL, Backend, Settings};

/// Other runners' names for `PERILUNE_STUDIO_PATH`.
const STUDIO_VARIABLES: [&str; 2] = ["JEST_ROBLOX_STUDIO_PATH", "LUAU_RUN_STUDIO_EXE"];

#[derive(Args)]
pub struct CloudFlags {
    /// The Open Cloud experience, which must be one for tests
    #[arg(long, value_name = "ID", visible_alias = "universeId")]
    universe_id: Option<NonZeroU64>,

    /// The place in it
    #[arg(long, value_name = "ID", visible_alias = "placeId")]
    place_id: Option<NonZeroU64>,

    /// The Open Cloud key. Other users can see a flag, so prefer ROBLOX_OPEN_CLOUD_API_KEY
    #[arg(long, value_name = "KEY", visible_alias = "apiKey", allow_hyphen_values = true)]
    api_key: Option<String>,
}

impl CloudFlags {
    pub fn apply(&self, settings: &mut Settings) {
        settings.cloud.flagged_ids = [self.universe_id, self.place_id];
        settings.cloud.flagged_key = self.api_key.as_deref().map(|key| key.trim().to_owned());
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

    /// How many Open Cloud tasks run at once. Alone or with `auto`, 3 [default: 1]
    #[arg(long, value_name = "N", env = "PERILUNE_PARALLEL", value_parser = parallel)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "auto")]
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

fn parallel(text: &str) -> Result<NonZeroUsize, &'static str> {
    if text == "auto" { Ok(AUTO_PARALLEL) } else { text.parse().map_err(|_| "expected a number above zero, or auto") }
}

/// `path` is that of `--studio-path`.
pub fn choose_studio(settings: &mut Settings, path: Option<&Path>) {
    let studio = &mut settings.studio;
    let theirs = || STUDIO_VARIABLES.iter().find_map(|name| std::env::var_os(name).map(PathBuf::from));
    studio.path =
        path.map(Path::to_owned).or_else(theirs).and_then(|path| std::path::absolute(path).ok()).or(studio.path.take());
    studio.is_ignored = path.is_some_and(|path| path.as_os_str() == "false");
}

impl EngineFlags {
    pub fn apply(&self, settings: &mut Settings) {
        settings.backend = self.backend.unwrap_or(settings.backend);
        settings.run.is_fresh = self.fresh;
        settings.cloud.parallel = self.parallel.unwrap_or(settings.cloud.parallel);
        self.cloud.apply(settings);
        choose_studio(settings, self.studio_path.as_deref());
        let studio = &mut settings.studio;
        studio.window = self.studio_window.clone().or(studio.window.take());
        studio.headed |= self.headed;
        studio.isolated |= self.isolated;
    }
}
