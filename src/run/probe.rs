//! `probe/` as a project: specs for what we assume of a real engine.

use std::path::Path;

use crate::config::{Backend, Cloud, DataModel, Problem, Settings, Studio, Upload, write_in_place};
use crate::lanes::roblox::Lane;

const PROJECT: &str = r#"{ "name": "probe", "tree": { "$className": "DataModel" } }"#;
const EVERYWHERE: [(&str, &str); 2] =
    [("default.project.json", PROJECT), ("Engine.spec.luau", include_str!("../../probe/Engine.luau"))];
const IN_STUDIO: &[(&str, &str)] = &[
    ("Run.spec.luau", include_str!("../../probe/Run.luau")),
    ("tests/e2e/client/PlaySpec.luau", include_str!("../../probe/Play.luau")),
];
const IN_THE_CLOUD: &[(&str, &str)] = &[("Cloud.spec.luau", include_str!("../../probe/Cloud.luau"))];

/// The engine that `settings` would use, set up so that it saves no place and starts every kind of playtest.
pub fn lane(settings: &Settings) -> Result<Box<dyn Lane>, Problem> {
    let cloud = Cloud { upload: Upload::Bundle, ..settings.cloud.clone() };
    let studio = Studio { data_model: DataModel::Server, ..settings.studio.clone() };
    super::choose_lane(&Settings { cloud, studio, ..settings.clone() })?
        .ok_or(Problem::new("no engine is at hand", "install Studio, set up Open Cloud, or name one with --backend"))
}

/// Writes the project into `folder`, and gives the settings that send all of it to `lane`.
pub fn write(folder: &Path, lane: &dyn Lane) -> Result<Settings, Problem> {
    let (backend, own) =
        if lane.can_play() { (Backend::StudioCli, IN_STUDIO) } else { (Backend::OpenCloud, IN_THE_CLOUD) };
    for (name, text) in EVERYWHERE.iter().chain(own) {
        let file = folder.join(name);
        let written = write_in_place(&file, text);
        written.map_err(|error| Problem::unreadable(&file, error))?;
    }
    Ok(Settings { backend, ..Settings::load(folder)? })
}
