//! roblox-ts projects, whose specs are a compiler's output.
//!
//! A `tsconfig.json` (`tsconfig`) says which sources become which outputs (`compilation`). Outputs
//! are predicted from the sources, so that a Rojo project can be chosen before the first build.
//! Those that the run will load must then be up to date (`staleness`, `record`), and reports lead
//! back from them to what the user wrote (`sources`).

mod command;
mod compilation;
mod record;
mod sources;
mod staleness;
mod tsconfig;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::spec::is_spec;
use super::survey::Survey;
use crate::config::{Problem, Settings, paths_in};
use crate::place::{Dependencies, ProjectFile};
use compilation::Compilation;
pub use sources::Sources;
pub(super) use tsconfig::is_named as is_tsconfig;

pub(super) struct Compilations(Vec<Compilation>);

impl Compilations {
    /// Also replaces the survey's scripts in each source and output folder with those that a build makes.
    pub fn find(settings: &Settings, survey: &mut Survey) -> Result<Self, Problem> {
        let mut compilations = Compilation::group(tsconfig::read_all(settings, &survey.tsconfigs, &survey.projects)?);
        compilations.retain(|compilation| !is_luau_library(settings, compilation, &survey.projects));
        for compilation in &compilations {
            survey.scripts.retain(|script| !compilation.holds(script));
        }
        // A place file brings its own compiled specs.
        if settings.place.is_none() {
            let scripts = compilations.iter().flat_map(Compilation::scripts);
            let is_excluded = |source: &Path| settings.exclude.matches(settings.show(source));
            let kept = scripts.filter(|file| !(is_excluded(&file.source) && is_spec(settings, &file.output)));
            survey.scripts.extend(kept.map(|file| file.output.clone()));
        }
        Ok(Self(compilations))
    }

    /// Refuses to go on unless all that the run will load is up to date. Where one source has two
    /// outputs, only one stays among the `specs`.
    pub fn verify(
        self,
        settings: &Settings,
        mounted: &[PathBuf],
        survey: &Survey,
        specs: &mut BTreeSet<PathBuf>,
        dependencies: &mut Dependencies,
        notes: &mut Vec<String>,
    ) -> Result<Sources, Problem> {
        let Self(mut compilations) = self;
        let mounts = [mounted, &linked_packages(mounted)].concat();
        compilations.extend(beyond_root(settings, &mounts, survey)?);
        if compilations.is_empty() {
            return Ok(Sources::default());
        }
        let runtimes = mounts.iter().filter(|mount| compilation::has_runtime(mount));
        runtimes.for_each(|folder| dependencies.add_compiler_runtime(folder));
        compilations.sort_by_key(|compilation| !compilation.is_mounted(&mounts));

        let (mut sources, mut seen) = (Sources::default(), BTreeSet::new());
        for compilation in &compilations {
            let mut is_used = compilation.is_mounted(&mounts);
            for file in compilation.scripts().filter(|file| is_spec(settings, &file.output)) {
                if seen.insert(&file.source) {
                    is_used |= specs.contains(&file.output);
                } else {
                    specs.remove(&file.output);
                }
            }
            if is_used {
                staleness::check(settings, compilation, &mounts, &survey.projects, notes)?;
                sources.add(compilation);
            }
        }
        Ok(sources)
    }
}

/// A Luau library may have a `tsconfig.json` only to publish itself to npm. Its projects mount its sources.
fn is_luau_library(settings: &Settings, compilation: &Compilation, projects: &[PathBuf]) -> bool {
    let is_source = |mount: &PathBuf| compilation.config().roots.contains(mount);
    let mounts_sources = |file: &PathBuf| {
        ProjectFile::read(settings, file)
            .is_ok_and(|project| project.mounted_paths(settings, file).iter().any(is_source))
    };
    !compilation.scripts().any(|file| file.is_compiled && is_spec(settings, &file.output))
        && projects.iter().any(mounts_sources)
}

/// What builds the `mounts` that lie outside the project's root, where the survey does not look.
fn beyond_root(settings: &Settings, mounts: &[PathBuf], survey: &Survey) -> Result<Vec<Compilation>, Problem> {
    let outside = mounts.iter().filter(|mount| !mount.starts_with(&settings.root) && !is_installed(mount));
    let files: BTreeSet<_> = outside.filter_map(|mount| tsconfig::above(mount)).collect();
    Ok(Compilation::group(tsconfig::read_all(settings, &Vec::from_iter(files), &survey.projects)?))
}

fn is_installed(path: &Path) -> bool {
    path.iter().any(|name| name == "node_modules")
}

/// A workspace links its own packages into `node_modules`, and their output can be stale too.
fn linked_packages(mounts: &[PathBuf]) -> Vec<PathBuf> {
    let installed = mounts.iter().filter(|mount| is_installed(mount));
    let packages = installed.flat_map(|mount| paths_in(mount).filter(|path| path.is_symlink()).chain([mount.clone()]));
    packages.filter_map(|path| dunce::canonicalize(path).ok()).collect()
}
