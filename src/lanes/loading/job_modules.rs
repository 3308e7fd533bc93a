//! The modules that a job names, in whichever lane it runs.

use std::path::Path;

use crate::config::Settings;
use crate::engine::{Instance, ModuleId};
use crate::place::NodeId;
use crate::plan::{Plan, Spec};

pub fn module_at(plan: &Plan, node: Option<NodeId>, file: Option<&Path>) -> Option<ModuleId> {
    let node = node.or_else(|| plan.template.place.at_path(file?));
    node.map(|node| ModuleId::Instance(Instance(node))).or_else(|| Some(ModuleId::File(file?.into())))
}

pub fn stored_snapshots(plan: &Plan, spec: &Spec) -> Option<ModuleId> {
    let on_disk = spec.snapshot_file().filter(|file| file.is_file()).map(|file| ModuleId::File(file.into()));
    on_disk.or_else(|| spec.snapshot_node(&plan.template.place).map(|node| ModuleId::Instance(Instance(node))))
}

/// The `writesSnapshots` of `runtime/job.luau`.
pub fn snapshots_to_write(settings: &Settings, spec: &Spec) -> &'static str {
    match spec.snapshot_file() {
        Some(_) if settings.run.updates_snapshots => "all",
        Some(_) if !settings.run.ci => "new",
        _ => "none",
    }
}
