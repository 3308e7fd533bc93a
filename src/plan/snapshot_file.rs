//! Where a spec's snapshots are kept.

use std::path::PathBuf;

use super::spec::Spec;
use crate::place::{NodeId, Place, module_path};

pub const SNAPSHOT_FOLDER: &str = "__snapshots__";

impl Spec {
    /// Beside the file that the user wrote, where no rebuild deletes it. It need not exist yet.
    pub fn snapshot_file(&self) -> Option<PathBuf> {
        let (module, authored) = (module_path(self.file.as_ref()?), self.authored.as_ref()?);
        let is_folder = module == self.file.as_ref()?.parent()?;
        let file =
            authored.ancestors().nth(1 + usize::from(is_folder))?.join(SNAPSHOT_FOLDER).join(module.file_name()?);
        let [lua, luau] = ["snap.lua", "snap.luau"].map(|extension| file.with_added_extension(extension));
        Some(if luau.is_file() { luau } else { lua })
    }

    /// Another file that has the same snapshot file, as `Shop.spec.lua` has with `Shop.spec.luau`.
    pub fn snapshot_namesake(&self) -> Option<PathBuf> {
        let file = self.file.as_ref()?;
        let module = module_path(file);
        let forms = ["luau", "lua"].map(|it| [module.with_added_extension(it), module.join("init").with_extension(it)]);
        forms.into_iter().flatten().find(|other| other != file && other.is_file())
    }

    /// For a spec inside a place file.
    pub fn snapshot_node(&self, place: &Place) -> Option<NodeId> {
        let node = place.node(self.node.filter(|_| self.file.is_none())?);
        place.child(place.child(node.parent?, SNAPSHOT_FOLDER)?, &format!("{}.snap", node.name))
    }
}
