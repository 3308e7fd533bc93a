//! The test frameworks that are built in, and replacing a project's own copy of one.

use super::tree::Place;

pub struct Framework {
    /// The instance name that its own project file gives it.
    pub name: &'static str,
    /// The last part of its package or repository name, in lower case.
    pub packages: &'static [&'static str],
    /// The module of ours that stands in for it.
    pub module: &'static str,
    /// Children that, together, only its root module has.
    pub fingerprint: &'static [&'static str],
}

pub const FRAMEWORKS: &[Framework] = &[Framework {
    name: "TestEZ",
    packages: &["testez"],
    module: "@perilune/testez/package",
    fingerprint: &["TestBootstrap", "TestPlanner", "TestRunner"],
}];

impl Framework {
    /// From `scope/name@version`, `@scope/name` or a repository's address.
    pub fn of_package(package: &str) -> Option<&'static Self> {
        let name = package.trim_end_matches('/').rsplit('/').next()?.split('@').next()?.to_lowercase();
        FRAMEWORKS.iter().find(|framework| framework.packages.contains(&name.trim_end_matches(".git")))
    }

    pub fn source(&self) -> String {
        format!("return require(\"{}\")", self.module)
    }
}

/// Copies are known by their shape, so it does not matter how they got into the project.
pub fn replace_copies(place: &mut Place) {
    let is_copy = |id, framework: &Framework| {
        place.node(id).class == "ModuleScript"
            && framework.fingerprint.iter().all(|name| place.child(id, name).is_some())
    };
    let copies = place.subtree(Place::ROOT).filter_map(|id| Some((id, FRAMEWORKS.iter().find(|it| is_copy(id, it))?)));
    for (id, framework) in copies.collect::<Vec<_>>() {
        place.set_source(id, framework.source());
    }
}
