//! Which files are measured.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::config::Settings;
use crate::place::{NodeId, Place, is_script, module_path, read_module, read_script};
use crate::plan::{Form, Plan};

const TEST_SUFFIXES: [&str; 5] = [".spec", ".test", ".snap", ".d", "jest.config"];
const TEST_FOLDERS: [&str; 4] = ["test", "tests", "__tests__", "__mocks__"];

/// Each file with the source that a run would load.
pub fn files<'a>(settings: &'a Settings, plan: &'a Plan) -> Vec<(&'a Path, String)> {
    let (options, place) = (&settings.coverage, &*plan.template.place);
    let mut nodes: BTreeMap<&Path, Option<NodeId>> = BTreeMap::new();
    // A game's scripts that are not in its place are its tools.
    if !plan.template.has_game || options.include.is_given() {
        nodes.extend(plan.scripts.iter().map(|file| (&**file, None)));
    }
    let file_of = |id| place.node(id).file.as_deref();
    nodes.extend(place.subtree(Place::ROOT).filter_map(|id| Some((file_of(id)?, Some(id)))));

    // A module with inline tests is still part of the product.
    let specs = plan.specs.iter().filter(|spec| spec.form != Form::Inline).filter_map(|spec| spec.file.as_deref());
    let frameworks = place.frameworks.iter().flat_map(|&id| place.subtree(id)).filter_map(file_of);
    let frameworks = frameworks.chain(plan.dependencies.unsaved_files().map(|(file, _)| file));
    let tests: BTreeSet<&Path> = specs.chain(frameworks).chain(settings.setup_files.iter().map(|it| &**it)).collect();

    let is_measured = |file: &Path| {
        let authored = plan.sources.authored(file);
        let paths = [file, authored].map(|path| settings.below_root(path));
        let name = module_path(file).to_string_lossy().into_owned();
        is_script(file)
            && !tests.contains(file)
            && !TEST_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
            && !plan.dependencies.contains(file)
            && !is_wally_link(file)
            && (options.include.is_given() || !is_among_tests(settings, authored))
            && options.include.keeps(&paths)
            && !paths.iter().any(|path| options.exclude.matches(path))
    };
    let with_source = |(file, node): (&'a Path, Option<NodeId>)| match node {
        Some(node) => Some((file, place.node(node).source()?.to_owned())),
        // A copy of a framework is read as ours, and a compiler's output may never have been built.
        None => Some((file, read_script(file))).filter(|(_, source)| file.is_file() && *source == read_module(file)),
    };
    nodes.into_iter().filter(|(file, _)| is_measured(file)).filter_map(with_source).collect()
}

fn is_wally_link(file: &Path) -> bool {
    file.with_file_name("_Index").is_dir()
}

fn is_among_tests(settings: &Settings, file: &Path) -> bool {
    let mut folders = file.strip_prefix(&settings.root).into_iter().flatten();
    folders.any(|folder| TEST_FOLDERS.iter().any(|name| folder == *name))
        || file.starts_with(&settings.unit_folder)
        || file.starts_with(&settings.e2e_folder)
}
