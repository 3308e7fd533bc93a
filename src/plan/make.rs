//! The steps from settings to a plan: finding the project's files, loading the place, and listing its specs.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::survey::{self, Survey};
use super::{Filter, Form, Job, Plan, Sources, Spec, choose_project, form, jest, jobs, spec, type_tests, typescript};
use crate::config::{Problem, ProjectChoice, Settings};
use crate::deep_stack;
use crate::engine::Template;
use crate::place::{self, Dependencies, Place, ProjectFile};
use crate::vm::{Ahead, BytecodeCache};

impl place::Reader for Ahead {
    fn has_read(&self, script: &str) {
        self.offer(script.as_bytes());
    }

    fn pauses(&self) {
        self.start();
    }
}

pub fn make(settings: &Settings, filter: &Filter) -> Result<Plan, Problem> {
    deep_stack::join_pool();
    let ahead = Ahead::new(Arc::new(BytecodeCache::of_project(&settings.root)), settings.worker_count());
    let dependencies = Dependencies::read(settings, &[&settings.root]);
    let survey = survey::walk(settings, &dependencies);
    let type_tests = type_tests::find(settings, &survey)?;
    let checks_luau = type_tests.iter().any(|tests| !tests.is_typescript);
    // TypeScript's type tests alone need no place, and no compiled output.
    let bare = (settings.typecheck.only && !checks_luau).then(|| type_tests::without_game(settings));
    let (settings, survey) = bare.as_ref().map_or((settings, survey), |bare| (bare, Survey::default()));

    let mut found = Found::in_survey(settings, survey, dependencies)?;
    let mut place = found.load(&ahead)?;
    let jest_projects = jest::listed::mount(settings, place.as_mut(), &found.sources)?;
    let place = place.map(Arc::new);
    let template = Template::new(place.clone(), settings.root.clone()).with_stand_ins(found.dependencies.stand_ins());
    let template = Arc::new(template.with_bytecode(ahead.cache.clone()));
    let place = place.as_deref();

    let (mut specs, mut notes) = (found.specs(place)?, std::mem::take(&mut found.notes));
    let search = jest::Search {
        settings,
        template: &template,
        dependencies: &found.dependencies,
        sources: &found.sources,
        files: &found.survey.scripts,
        spec_of: &|file| found.spec_of(place, file),
    };
    let mut jest_coverage = jest::JestCoverage::default();
    jest::apply(&search, &jest_projects, &mut specs, &mut notes, &mut jest_coverage)?;
    if checks_luau {
        type_tests::write_inputs(settings, &template.place)?;
    }
    specs.extend(found.specs_for_runners(&mut notes)?);
    specs.retain(|_| !settings.typecheck.only);
    specs.sort_by(|left, right| left.name.cmp(&right.name));

    let Found { project, survey, dependencies, sources, .. } = found;
    Ok(Plan {
        jobs: Job::group(jobs::members(&specs, place, filter)),
        unmatched_words: filter.unmatched_words(&specs),
        scripts: survey.scripts,
        sources: Arc::new(sources),
        project,
        template,
        specs: specs.into(),
        dependencies,
        type_tests,
        jest_coverage,
        notes,
    })
}

/// What is known before the place is loaded.
struct Found<'a> {
    settings: &'a Settings,
    survey: Survey,
    dependencies: Dependencies,
    project: Option<PathBuf>,
    /// The files and folders that the project names.
    mounted: Vec<PathBuf>,
    spec_files: BTreeSet<PathBuf>,
    sources: Sources,
    notes: Vec<String>,
}

impl<'a> Found<'a> {
    fn in_survey(settings: &'a Settings, mut survey: Survey, mut dependencies: Dependencies) -> Result<Self, Problem> {
        let compilations = typescript::Compilations::find(settings, &mut survey)?;
        let mut files = survey.scripts.iter().filter(|file| spec::is_spec(settings, file)).cloned().collect();
        let (mut notes, mut mounted) = (settings.notes.clone(), Vec::new());
        let project = match &settings.rojo_project {
            ProjectChoice::File(file) => Some(choose_project::named(settings, file)?),
            ProjectChoice::Automatic if settings.place.is_none() => {
                choose_project::best(settings, &survey.projects, &files, &dependencies, &mut notes)?
            }
            _ => None,
        };
        if let Some(project) = &project {
            if let Some(folder) = project.parent().filter(|folder| *folder != settings.root) {
                dependencies = Dependencies::read(settings, &[&settings.root, folder]);
            }
            mounted = ProjectFile::read(settings, project)?.mounted_paths(settings, project);
            choose_project::leave_out_foreign_specs(settings, project, &mounted, &mut survey, &mut files, &mut notes);
        }
        let sources = compilations.verify(settings, &mounted, &survey, &mut files, &mut dependencies, &mut notes)?;
        Ok(Self { settings, survey, dependencies, project, mounted, spec_files: files, sources, notes })
    }

    fn place_file(&self) -> Option<&'a Path> {
        self.settings.place.as_deref().or(self.settings.base_place.as_deref())
    }

    /// Nothing, for plain Luau.
    fn load(&self, ahead: &Ahead) -> Result<Option<Place>, Problem> {
        if self.project.is_none() && self.place_file().is_none() {
            return Ok(None);
        }
        let required = self.spec_files.iter().chain(&self.settings.setup_files).cloned();
        let request = place::Request {
            project: self.project.as_deref(),
            mounted: &self.mounted,
            place_file: self.place_file(),
            required: &Vec::from_iter(required.chain(jest::listed::named_files(self.settings))),
            scripts: &self.survey.scripts,
            dependencies: &self.dependencies,
            reader: ahead,
        };
        place::load(self.settings, &request).map(Some)
    }

    fn spec_of(&self, place: Option<&Place>, file: &Path) -> Option<Spec> {
        let (settings, authored) = (self.settings, self.sources.authored(file));
        (!settings.exclude.covers(&settings.root, authored)
            && settings.runner_of(authored).is_none()
            && (settings.is_searched(authored) || settings.is_searched(file)))
        .then(|| Spec::from_file(settings, place, file, authored))
    }

    fn specs(&self, place: Option<&Place>) -> Result<Vec<Spec>, Problem> {
        let Self { settings, dependencies, survey, .. } = self;
        let (mut specs, mut files) = (Vec::new(), Vec::from_iter(&self.spec_files));
        // Comparing paths takes them apart each time, which comparing their text does not.
        let mut known: FxHashSet<&OsStr> = files.iter().map(|file| file.as_os_str()).collect();
        if let Some(place) = place {
            // Git may ignore a folder that the project mounts, such as a compiler's output.
            let is_new_spec = |file: &&PathBuf| {
                !known.contains(file.as_os_str()) && spec::is_spec(settings, file) && !dependencies.contains(file)
            };
            let mounted = place.subtree(Place::ROOT).filter_map(|id| place.node(id).file.as_ref());
            let ignored: BTreeSet<_> = mounted.filter(is_new_spec).collect();
            known.extend(ignored.iter().map(|file| file.as_os_str()));
            files.extend(ignored);
            specs.extend(spec::without_files(place).filter(|_| self.place_file().is_some()));
        }
        let others =
            survey.scripts.iter().filter(|file| !known.contains(file.as_os_str()) && !settings.leaves_out(file));
        let inline = form::with_inline_tests(settings, place, dependencies, others.collect())?;
        let inline = inline.into_iter().filter_map(|file| self.spec_of(place, file));
        specs.extend(inline.map(|spec| Spec { form: Form::Inline, ..spec }));
        specs.par_extend(files.into_par_iter().filter_map(|file| self.spec_of(place, file)));
        Ok(specs)
    }

    fn specs_for_runners(&self, notes: &mut Vec<String>) -> Result<Vec<Spec>, Problem> {
        let Self { settings, survey, .. } = self;
        if let Some(fault) = survey.idle_runner(settings).filter(|_| !settings.typecheck.only) {
            if !settings.pass_with_no_tests {
                let hint = "correct its `files`: a hidden or ignored file counts only if it is named in full";
                return Err(Problem::refusal(fault, hint));
            }
            notes.push(fault);
        }
        let claimed = survey.claimed.iter().filter(|file| !settings.exclude.covers(&settings.root, file));
        Ok(claimed.filter_map(|file| Spec::for_runner(settings, file)).collect())
    }
}
