//! Which scripts are specs, and what each is called.

use std::path::{Path, PathBuf};

use crate::config::{Settings, relative};
use crate::place::{NodeId, Place, module_path};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Unit,
    Plain,
    Server,
    Shared,
    Client,
}

impl Kind {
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

pub struct Spec {
    /// Absent for a script inside a place file.
    pub file: Option<PathBuf>,
    /// The file that the user wrote: the source of compiled output, or else `file`.
    pub authored: Option<PathBuf>,
    /// Absent for plain Luau.
    pub node: Option<NodeId>,
    pub kind: Kind,
    /// `[kind] Group/Spec`, which begins the full name of each of its tests.
    pub name: String,
    /// The authored file from the project's root, or else the script's full name.
    pub shown_path: String,
}

impl Spec {
    pub(super) fn from_file(settings: &Settings, place: Option<&Place>, file: &Path, authored: &Path) -> Self {
        let e2e = |name| settings.e2e_folder.join(name);
        let homes = [
            (Kind::Unit, settings.unit_folder.clone()),
            (Kind::Client, e2e("client")),
            (Kind::Shared, e2e("shared")),
            (Kind::Server, e2e("server")),
            (Kind::Server, settings.e2e_folder.clone()),
        ];
        let (kind, home) = homes
            .into_iter()
            .find(|(_, home)| authored.starts_with(home))
            .unwrap_or((Kind::Plain, settings.root.clone()));
        Self {
            node: place.and_then(|place| place.at_path(file)),
            kind,
            name: format!("[{}] {}", kind.label(), relative(&home, &module_path(authored))),
            shown_path: settings.show(authored),
            authored: Some(authored.to_owned()),
            file: Some(file.to_owned()),
        }
    }
}

fn has_spec_suffix(name: &str) -> bool {
    name.ends_with(".spec") || name.ends_with(".test")
}

pub(super) fn is_spec(settings: &Settings, file: &Path) -> bool {
    let module = module_path(file);
    let name = module.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let below_root = file.strip_prefix(&settings.root).unwrap_or(file);
    let is_under_tests = || {
        below_root.iter().any(|folder| folder == "tests")
            || file.starts_with(&settings.unit_folder)
            || file.starts_with(&settings.e2e_folder)
    };
    (has_spec_suffix(name) || name.ends_with("Spec") && is_under_tests())
        && file.extension().is_some_and(|extension| extension == "luau" || extension == "lua")
        && !settings.exclude.matches(below_root)
        && !settings.setup_files.iter().any(|setup| setup == file)
}

/// The specs inside a place file. With no disk to go by, packages are known by their folder's name.
pub(super) fn without_files(place: &Place) -> impl Iterator<Item = Spec> {
    place.subtree(Place::ROOT).filter_map(|id| {
        let node = place.node(id);
        let may_be_spec = has_spec_suffix(&node.name) || node.name.ends_with("Spec");
        let names = (node.class == "ModuleScript" && node.file.is_none() && !node.is_added && may_be_spec)
            .then(|| place.names(id))?;
        let is_under_tests = names.iter().any(|name| name.eq_ignore_ascii_case("tests"));
        let is_package =
            names.iter().any(|name| matches!(*name, "_Index" | "node_modules") || name.ends_with("_packages"));
        (!is_package && (has_spec_suffix(&node.name) || is_under_tests)).then(|| Spec {
            file: None,
            authored: None,
            node: Some(id),
            kind: Kind::Plain,
            name: format!("[{}] {}", Kind::Plain.label(), names.join("/")),
            shown_path: names.join("."),
        })
    })
}
