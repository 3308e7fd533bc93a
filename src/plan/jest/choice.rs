//! Adding the scripts that a config matches to the specs, and taking away those that it does not want.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::CONFIG_NAME;
use crate::config::Settings;
use crate::engine::Template;
use crate::place::{Dependencies, NodeId, Place, module_path};
use crate::plan::{Form, Sources, Spec, SpecKind, form, spec};
use crate::syntax::Code;

/// What the search for specs has to go by.
pub struct Search<'a> {
    pub settings: &'a Settings,
    pub template: &'a Arc<Template>,
    pub dependencies: &'a Dependencies,
    pub sources: &'a Sources,
    /// The project's own Luau files.
    pub files: &'a [PathBuf],
    pub spec_of: &'a dyn Fn(&Path) -> Option<Spec>,
}

/// A script that might be a spec.
#[derive(Clone, Copy)]
pub(super) struct Script<'a> {
    pub node: Option<NodeId>,
    pub file: Option<&'a Path>,
}

#[derive(PartialEq)]
pub(super) enum Opinion {
    /// It is a spec.
    Matched,
    /// It is one if its name says so.
    Indifferent,
    /// It is no Jest spec, although it may be one in another dialect.
    Unmatched,
    Ignored,
}

impl<'a> Script<'a> {
    pub fn of(spec: &'a Spec) -> Self {
        Self { node: spec.node, file: spec.file.as_deref() }
    }

    fn is_jests_own(self, place: &Place) -> bool {
        let on_disk = self.file.map(|file| module_path(file).to_string_lossy().into_owned());
        let name = on_disk.or_else(|| self.node.map(|node| place.node(node).name.clone())).unwrap_or_default();
        name.ends_with(".snap") || name.ends_with(CONFIG_NAME)
    }
}

impl Search<'_> {
    pub(super) fn scripts(&self) -> Vec<Script<'_>> {
        let place = &*self.template.place;
        let mounted = place.subtree(Place::ROOT).filter(|&id| place.node(id).class == "ModuleScript");
        let mounted = mounted.map(|id| Script { node: Some(id), file: place.node(id).file.as_deref() });
        let unmounted = self.files.iter().filter(|file| place.at_path(file).is_none());
        let is_own = |script: &Script| match (script.node, script.file) {
            (_, Some(file)) => !self.dependencies.contains(file) && !self.settings.leaves_out(file),
            (node, None) => node.is_some_and(|node| spec::is_own(place, node)),
        };
        mounted.chain(unmounted.map(|file| Script { node: None, file: Some(file) })).filter(is_own).collect()
    }

    /// Gives the paths of the specs that it took away.
    pub(super) fn amend(
        &self,
        scripts: &[Script],
        specs: &mut Vec<Spec>,
        opinion: impl Fn(Script) -> Opinion,
    ) -> Vec<String> {
        let place = &*self.template.place;
        let known: BTreeSet<_> = specs.iter().map(|spec| (spec.node, spec.file.clone())).collect();
        let is_new = |script: &&Script| !known.contains(&(script.node, script.file.map(Path::to_owned)));
        let is_matched = |script: &&Script| opinion(**script) == Opinion::Matched && !script.is_jests_own(place);
        specs.extend(scripts.iter().filter(is_new).filter(is_matched).filter_map(|script| match script.file {
            // A file that is mounted twice runs once.
            Some(file) => (self.spec_of)(file).filter(|spec| spec.node == script.node),
            None => script.node.map(|node| Spec::from_node(place, node)),
        }));

        let is_left_out = |spec: &mut Spec| match opinion(Script::of(spec)) {
            Opinion::Matched | Opinion::Indifferent => false,
            Opinion::Unmatched => spec.form == Form::Jest || is_ordinary_module(place, spec),
            Opinion::Ignored => true,
        };
        let mut left_out: Vec<_> = specs.extract_if(.., is_left_out).map(|spec| spec.shown_path).collect();
        left_out.sort();
        left_out
    }
}

/// Jest projects may keep the variant of a module that tests use in a file such as `Backend.test.luau`. It only
/// forwards to another module, or returns functions that take arguments, which a table's tests are never given.
fn is_ordinary_module(place: &Place, spec: &Spec) -> bool {
    if spec.form != Form::Module || spec.kind != SpecKind::Plain {
        return false;
    }
    let source = form::source(Some(place), spec.node, spec.file.as_deref());
    let code = Code::new(&source);
    let forwards = code.returned().is_some_and(|index| {
        code.is_at(index, &["require", "("]) && code.closer(index + 1) == Some(code.tokens.len() - 1)
    });
    forwards || code.exports().iter().any(|export| export.takes_arguments)
}
