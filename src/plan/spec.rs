//! Which scripts are specs, and what each is called.

use std::path::{Path, PathBuf};

use super::form::{self, Form};
use crate::config::{PACKAGE_FOLDERS, Settings, relative};
use crate::engine::ModuleId;
use crate::place::{NodeId, Place, is_script, module_path};

#[derive(Clone, Copy, PartialEq)]
pub enum SpecKind {
    Unit,
    Plain,
    Server,
    Shared,
    Client,
}

impl SpecKind {
    pub fn is_e2e(self) -> bool {
        !matches!(self, Self::Unit | Self::Plain)
    }

    fn label(self) -> &'static str {
        match self {
            Self::Unit => "unit",
            Self::Plain => "plain",
            Self::Server => "server",
            Self::Shared => "shared",
            Self::Client => "client",
        }
    }
}

#[derive(Clone)]
pub struct Spec {
    /// Absent for a script inside a place file.
    pub file: Option<PathBuf>,
    /// The file that the user wrote: the source of compiled output, or else `file`.
    pub authored: Option<PathBuf>,
    /// Absent for plain Luau.
    pub node: Option<NodeId>,
    pub kind: SpecKind,
    pub form: Form,
    /// The `jest.config` that applies to it.
    pub jest_config: Option<ModuleId>,
    /// What `--project` calls the group that it is in.
    pub project: Option<String>,
    /// `[kind] Group/Spec`, which begins the full name of each of its tests.
    pub name: String,
    /// The authored file from the project's root, or else the script's full name.
    pub shown_path: String,
}

impl Spec {
    pub(super) fn from_file(settings: &Settings, place: Option<&Place>, file: &Path, authored: &Path) -> Self {
        let (kind, home) = home_of(settings, authored);
        let node = place.and_then(|place| place.at_path(file));
        let is_one_test = settings.script_tests.covers(&settings.root, file);
        Self {
            node,
            form: if is_one_test { Form::Script } else { Form::of_source(&form::source(place, node, Some(file))) },
            jest_config: None,
            project: None,
            kind,
            name: format!("[{}] {}", kind.label(), relative(&home, &module_path(authored))),
            shown_path: settings.show(authored),
            authored: Some(authored.to_owned()),
            file: Some(file.to_owned()),
        }
    }

    /// For a file that a custom runner claims. No lane loads it, so it has only an authored path.
    pub(super) fn for_runner(settings: &Settings, file: &Path) -> Option<Self> {
        let (runner, shown_path) = (settings.runner_of(file)?, settings.show(file));
        Some(Self {
            file: None,
            authored: Some(file.to_owned()),
            node: None,
            kind: SpecKind::Plain,
            form: Form::Custom { runner, is_shared: settings.runners[runner].together },
            jest_config: None,
            project: None,
            name: format!("[runner] {shown_path}"),
            shown_path,
        })
    }

    pub(super) fn from_node(place: &Place, id: NodeId) -> Self {
        let names = place.names(id);
        Self {
            file: None,
            authored: None,
            node: Some(id),
            kind: SpecKind::Plain,
            form: Form::of_source(place.node(id).source().unwrap_or_default()),
            jest_config: None,
            project: None,
            name: format!("[{}] {}", SpecKind::Plain.label(), names.join("/")),
            shown_path: names.join("."),
        }
    }
}

/// A spec's kind, and the folder from which it is named.
fn home_of(settings: &Settings, file: &Path) -> (SpecKind, PathBuf) {
    if file.starts_with(&settings.unit_folder) {
        return (SpecKind::Unit, settings.unit_folder.clone());
    }
    let Ok(below) = file.strip_prefix(&settings.e2e_folder) else { return (SpecKind::Plain, settings.root.clone()) };
    let side =
        [SpecKind::Client, SpecKind::Shared, SpecKind::Server].into_iter().find(|kind| below.starts_with(kind.label()));
    side.map_or((SpecKind::Server, settings.e2e_folder.clone()), |kind| (kind, settings.e2e_folder.join(kind.label())))
}

pub(super) fn has_spec_suffix(name: &str) -> bool {
    name.ends_with(".spec") || name.ends_with(".test")
}

pub(super) fn is_spec(settings: &Settings, file: &Path) -> bool {
    let module = module_path(file);
    let name = &*module.file_name().unwrap_or_default().to_string_lossy();
    let is_under_tests = || {
        settings.below_root(file).iter().any(|folder| folder == "tests")
            || file.starts_with(&settings.unit_folder)
            || file.starts_with(&settings.e2e_folder)
    };
    (has_spec_suffix(name)
        || name.ends_with("Spec") && is_under_tests()
        || settings.script_tests.covers(&settings.root, file))
        && is_script(file)
        && !settings.leaves_out(file)
}

/// Whether a script with no file is the project's own. With no disk to go by, packages are known by
/// their folder's name.
pub(super) fn is_own(place: &Place, id: NodeId) -> bool {
    !place.node(id).is_added && !place.names(id).iter().any(|name| PACKAGE_FOLDERS.contains(name))
}

/// The specs inside a place file.
pub(super) fn without_files(place: &Place) -> impl Iterator<Item = Spec> {
    let is_spec = |&id: &NodeId| {
        let node = place.node(id);
        let is_under_tests = || place.names(id).iter().any(|name| name.eq_ignore_ascii_case("tests"));
        node.class == "ModuleScript"
            && node.file.is_none()
            && (has_spec_suffix(&node.name) || node.name.ends_with("Spec") && is_under_tests())
            && is_own(place, id)
    };
    place.subtree(Place::ROOT).filter(is_spec).map(|id| Spec::from_node(place, id))
}
