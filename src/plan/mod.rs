//! From settings to a plan: the place, its specs, and which of them must share a world.

mod affected;
mod changes;
mod choose_project;
mod filter;
mod form;
mod jest;
mod jobs;
mod requires;
mod script;
mod siblings;
mod snapshot_file;
mod spec;
mod survey;
mod type_tests;
mod typescript;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::config::{Problem, ProjectChoice, Settings};
use crate::embedded;
use crate::engine::Template;
use crate::place::{self, Dependencies, Place, ProjectFile};
use crate::vm::{Ahead, BytecodeCache};

pub use affected::{Affected, affected, reads_files};
pub use changes::changed_since;
pub use filter::{Filter, Selection};
pub use form::Form;
pub use jobs::{Job, Member};
pub use script::for_script;
pub use snapshot_file::SNAPSHOT_FOLDER;
pub use spec::{Kind, Spec};
pub use type_tests::TypeTests;
pub use typescript::Sources;

pub struct Plan {
    /// The Rojo project that was loaded.
    pub project: Option<PathBuf>,
    /// The place, as each world starts with it.
    pub template: Arc<Template>,
    /// In the order of their names.
    pub specs: Vec<Spec>,
    pub jobs: Vec<Job>,
    /// The project's own Luau files, whether or not they are in the place.
    pub scripts: Vec<PathBuf>,
    pub dependencies: Dependencies,
    pub sources: Arc<Sources>,
    pub type_tests: Vec<TypeTests>,
    pub notes: Vec<String>,
    /// The filter's words that select no whole spec, and so must each be found in a test's name.
    pub unmatched_words: Vec<String>,
}

impl Plan {
    pub fn without_specs(template: Arc<Template>) -> Self {
        let (project, specs, jobs, scripts, dependencies, sources, type_tests, notes, unmatched_words) =
            Default::default();
        Self { project, template, specs, jobs, scripts, dependencies, sources, type_tests, notes, unmatched_words }
    }

    /// A copy of the parts that running a job reads.
    pub fn for_workers(&self) -> Self {
        let (specs, dependencies, sources) = (self.specs.clone(), self.dependencies.clone(), self.sources.clone());
        Self { specs, dependencies, sources, ..Self::without_specs(self.template.clone()) }
    }

    /// How many specs its jobs load.
    pub fn spec_count(&self) -> usize {
        self.jobs.iter().map(|job| job.members.len()).sum()
    }

    /// Runs the tests of no other specs, although it still loads any whose hooks wrap these.
    pub fn keep_specs(&mut self, is_kept: impl Fn(&Spec) -> bool) {
        let mut members: Vec<_> = self.jobs.drain(..).flat_map(|job| job.members).collect();
        for member in members.iter_mut().filter(|member| !is_kept(&self.specs[member.spec])) {
            member.selection = Selection::Nothing;
        }
        self.jobs = Job::group(members);
    }

    /// The files and folders that the place was made from.
    pub fn mounts(&self, settings: &Settings) -> Vec<PathBuf> {
        let mounted = |file: &PathBuf| Some(ProjectFile::read(settings, file).ok()?.mounted_paths(settings, file));
        let files = [&self.project, &settings.place, &settings.base_place].into_iter().flatten().cloned();
        files.chain(self.project.as_ref().and_then(mounted).unwrap_or_default()).collect()
    }
}

impl place::Reader for Ahead {
    fn has_read(&self, script: &str) {
        self.offer(script.as_bytes());
    }

    fn pauses(&self) {
        self.start();
    }
}

/// Comparing paths takes them apart each time, which comparing their text does not.
fn names_of(files: &BTreeSet<PathBuf>) -> FxHashSet<&OsStr> {
    files.iter().map(|file| file.as_os_str()).collect()
}

pub fn make(settings: &Settings, filter: &Filter) -> Result<Plan, Problem> {
    let root = settings.root.as_path();
    let ahead = Ahead::new(Arc::new(BytecodeCache::of_project(root)), settings.worker_count());
    embedded::entry_sources().into_iter().for_each(|source| ahead.offer(source));
    let mut dependencies = Dependencies::read(settings, &[root]);
    let mut survey = survey::walk(settings, &dependencies);
    let type_tests = type_tests::find(settings, &survey)?;
    let checks_luau = type_tests.iter().any(|tests| !tests.is_typescript);
    // TypeScript's type tests alone need no place, and no compiled output.
    let bare = (settings.typecheck.only && !checks_luau).then(|| type_tests::without_game(settings));
    if bare.is_some() {
        survey = survey::Survey::default();
    }
    let settings = bare.as_ref().unwrap_or(settings);
    let compilations = typescript::Compilations::find(settings, &mut survey)?;
    let mut files: BTreeSet<PathBuf> =
        survey.scripts.iter().filter(|file| spec::is_spec(settings, file)).cloned().collect();

    let mut notes = settings.notes.clone();
    let project = match &settings.rojo_project {
        ProjectChoice::File(file) => Some(choose_project::named(settings, file)?),
        ProjectChoice::Automatic if settings.place.is_none() => {
            choose_project::best(settings, &survey.projects, &files, &dependencies, &mut notes)?
        }
        _ => None,
    };
    if let Some(folder) = project.as_ref().and_then(|file| file.parent()).filter(|folder| *folder != root) {
        dependencies = Dependencies::read(settings, &[root, folder]);
    }

    let mut mounted = Vec::new();
    if let Some(project) = &project {
        mounted = ProjectFile::read(settings, project)?.mounted_paths(settings, project);
        choose_project::leave_out_foreign_specs(settings, project, &mounted, &mut survey, &mut files, &mut notes);
    }
    let sources =
        compilations.verify(settings, project.as_deref(), &survey, &mut files, &mut dependencies, &mut notes)?;

    let place_file = settings.place.as_deref().or(settings.base_place.as_deref());
    let place = (project.is_some() || place_file.is_some()).then(|| {
        let required: Vec<_> =
            files.iter().chain(&settings.setup_files).cloned().chain(jest::listed::named_files(settings)).collect();
        let request = place::Request {
            project: project.as_deref(),
            mounted: &mounted,
            place_file,
            required: &required,
            scripts: &survey.scripts,
            dependencies: &dependencies,
            reader: &ahead,
        };
        place::load(settings, &request)
    });
    let mut place = place.transpose()?;
    let jest_projects = jest::listed::mount(settings, place.as_mut(), &sources)?;
    let place = place.map(Arc::new);

    let mut specs = Vec::new();
    if let Some(place) = &place {
        // Git may ignore a folder that the project mounts, such as a compiler's output.
        let mounted = place.subtree(Place::ROOT).filter_map(|id| place.node(id).file.as_ref());
        let known = names_of(&files);
        let is_new_spec = |file: &&PathBuf| {
            !known.contains(file.as_os_str()) && spec::is_spec(settings, file) && !dependencies.contains(file)
        };
        let ignored: Vec<_> = mounted.filter(is_new_spec).cloned().collect();
        files.extend(ignored);
        specs.extend(spec::without_files(place).filter(|_| place_file.is_some()));
    }
    let template = Template::new(place.clone(), root.to_owned()).with_stand_ins(dependencies.stand_ins());
    let template = Arc::new(template.with_bytecode(ahead.cache.clone()));
    let place = place.as_deref();
    let spec_of = |file: &Path| {
        let authored = sources.authored(file);
        (!settings.exclude.covers(root, authored)
            && settings.runner_of(authored).is_none()
            && (settings.is_searched(authored) || settings.is_searched(file)))
        .then(|| Spec::from_file(settings, place, file, authored))
    };

    let known = names_of(&files);
    let others = survey.scripts.iter().filter(|file| !known.contains(file.as_os_str()) && !settings.leaves_out(file));
    let inline = form::with_inline_tests(settings, place, &dependencies, others.collect())?;
    specs.extend(inline.into_iter().filter_map(|file| Some(Spec { form: Form::Inline, ..spec_of(file)? })));
    specs.par_extend(Vec::from_iter(&files).into_par_iter().filter_map(|file| spec_of(file)));
    let search = jest::Search {
        settings,
        template: &template,
        dependencies: &dependencies,
        sources: &sources,
        files: &survey.scripts,
        spec_of: &spec_of,
    };
    jest::apply(&search, &jest_projects, &mut specs, &mut notes)?;
    if checks_luau {
        type_tests::write_inputs(settings, &template.place)?;
    }
    let claimed = survey.claimed.iter().filter(|file| !settings.exclude.covers(root, file));
    specs.extend(claimed.filter_map(|file| Spec::for_runner(settings, file)));
    if let Some(fault) = survey.idle_runner(settings).filter(|_| !settings.typecheck.only) {
        if !settings.pass_with_no_tests {
            let hint = "correct its `files`: a hidden or ignored file counts only if it is named in full";
            return Err(Problem::refusal(fault, hint));
        }
        notes.push(fault);
    }
    specs.retain(|_| !settings.typecheck.only);
    specs.sort_by(|left, right| left.name.cmp(&right.name));

    let jobs = Job::group(jobs::members(&specs, place, filter));
    let unmatched_words = filter.unmatched_words(&specs);
    Ok(Plan {
        project,
        template,
        specs,
        jobs,
        scripts: survey.scripts,
        dependencies,
        sources: Arc::new(sources),
        type_tests,
        notes,
        unmatched_words,
    })
}
