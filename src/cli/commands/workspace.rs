//! `perilune test --workspace`: one run for each package, with its own place and settings, and a sum of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Instant;

use crate::cancellation::Cancellation;
use crate::cli::exit::Exit;
use crate::cli::flags::test::TestFlags;
use crate::cli::outputs::{self, Outputs};
use crate::cli::refuse;
use crate::config::workspace::{Package, Workspace};
use crate::config::{CoverageSettings, Problem, Settings, normalize};
use crate::event::{Event, Note, Outcome, Summary};
use crate::report::ndjson::{self, Line};
use crate::report::{Merged, Reporters, separate_files};
use crate::run::{Request, Session};

/// What is carried from each package's run to the next.
struct WorkspaceRun<'a> {
    test: &'a TestFlags,
    current: &'a Path,
    workspace: &'a Workspace,
    shared_coverage: CoverageSettings,
    /// The settings for reporting the sum of all packages.
    settings: Settings,
    cancellation: &'a Cancellation,
    merged: Merged<'a>,
    /// A filter need only find its tests in one package. These words have matched in no package so far.
    unmatched_words: BTreeSet<String>,
    unmatched_projects: BTreeSet<&'a str>,
    has_found_a_test: bool,
    started: Instant,
}

/// Finds the workspace, and removes the reports of an earlier run. Gives the settings for the sum.
pub fn start(test: &TestFlags, current: &Path) -> Result<(Workspace, Settings), Problem> {
    let folder = normalize(current, test.workspace.workspace_root.clone().unwrap_or_default());
    let of_flags = test.flags_alone(&folder, current);
    let workspace =
        Workspace::find(&folder).and_then(|workspace| test.workspace.choose(&workspace).map(drop).and(Ok(workspace)));
    let workspace = workspace.inspect_err(|_| {
        ndjson::open_if_wanted(&of_flags.report);
        _ = Outputs::of(&of_flags).clear(&of_flags);
        _ = folder.ancestors().any(outputs::clear_remembered);
    })?;
    let root = workspace.root.clone();
    let mut settings = Settings { root, report: workspace.report(), ..Settings::default() };
    settings.run.is_package = true;
    test.report.apply(&mut settings.report, current);

    ndjson::open_if_wanted(&settings.report);
    let (mut outputs, shared) = (Outputs::of(&settings), shared_coverage(&workspace));
    for Package { name, folder } in test.workspace.choose(&workspace)? {
        // The package reports its own mistake when its turn comes.
        let Ok(package) = settings_of_package(test, &workspace, &shared, folder, current) else {
            outputs::clear_remembered(&workspace.root);
            continue;
        };
        ndjson::open_if_wanted(&package.report);
        outputs.add(&package);
        for (format, file) in separate_files(&settings, name, &package)? {
            outputs.add_document(format, file);
        }
    }
    outputs.clear(&settings)?;
    outputs.remember(&settings, &Outputs::of(&of_flags));
    Ok((workspace, settings))
}

pub fn run(test: &TestFlags, current: &Path, cancellation: &Cancellation) -> Result<Exit, Problem> {
    let started = Instant::now();
    let (workspace, settings) = start(test, current)?;
    let mut notes = Vec::from_iter(workspace.check()?.into_iter().map(Note::from));
    let selector = test.selection.selector();
    let packages = test.workspace.choose(&workspace)?;
    let mut run = WorkspaceRun {
        test,
        current,
        workspace: &workspace,
        shared_coverage: shared_coverage(&workspace),
        settings,
        cancellation,
        merged: Merged::new(&workspace.root),
        unmatched_words: selector.filters.iter().cloned().collect(),
        unmatched_projects: selector.project.iter().map(String::as_str).collect(),
        has_found_a_test: false,
        started,
    };
    run.merged.open(&run.settings.report);

    let (mut summaries, mut faults, mut others, mut is_misused) = (Vec::new(), Vec::new(), Vec::new(), false);
    let mut waiting = packages.iter();
    for package in waiting.by_ref() {
        let exit = match run.test_package(package) {
            Ok(summary) => Exit::from(summaries.push_mut(summary).outcome),
            Err(problem) => {
                let problem = Problem { message: format!("{}: {}", package.name, problem.message), ..problem };
                is_misused |= !problem.is_refusal;
                faults.push(Summary::without_tests(
                    if cancellation.is_requested() { Outcome::Cancelled } else { Outcome::Refused },
                    problem.message.lines().map(Note::from).collect(),
                ));
                refuse(&problem)
            }
        } as i32;
        if exit != 0 {
            others.push(format!("{} (exit {exit})", package.name));
        }
        if cancellation.is_requested() {
            break;
        }
    }
    others.extend(waiting.clone().map(|package| format!("{} (not started)", package.name)));
    if waiting.len() == 0 && faults.is_empty() {
        faults.extend(run.unmatched());
        notes.extend(faults.iter().flat_map(|fault| fault.notes.clone()));
    } else if waiting.len() > 0 && Summary::sum(&summaries).outcome != Outcome::Failed {
        faults.push(Summary::without_tests(Outcome::Cancelled, Vec::new()));
    }
    let rest = if others.is_empty() { String::new() } else { format!("; not {}", others.join(", ")) };
    notes.push(format!("{} of {} packages passed{rest}", packages.len() - others.len(), packages.len()).into());

    let sum = Summary { notes, duration: started.elapsed(), ..Summary::sum(summaries.iter().chain(&faults)) };
    let outcome = sum.outcome;
    Reporters::new(&run.settings).emit_sum(sum);
    run.merged.deliver(&faults)?;
    Ok(if is_misused && outcome != Outcome::Crashed { Exit::BadUsage } else { outcome.into() })
}

/// The root's coverage settings. A `jest.config` there that cannot be read may be for Node's own Jest.
fn shared_coverage(workspace: &Workspace) -> CoverageSettings {
    Settings::load(&workspace.root).map_or_else(|_| workspace.coverage().clone(), |root| root.coverage)
}

fn settings_of_package(
    test: &TestFlags,
    workspace: &Workspace,
    shared: &CoverageSettings,
    folder: &Path,
    current: &Path,
) -> Result<Settings, Problem> {
    let mut settings = test.settings_in(folder, folder)?;
    workspace.adopt(&mut settings);
    test.report.apply(&mut settings.report, current);
    // Coverage is never merged, so the root's thresholds hold for each package.
    settings.coverage.fall_back_on(shared.goals(), shared.is_judged());
    Ok(settings)
}

impl WorkspaceRun<'_> {
    fn test_package(&mut self, Package { name, folder }: &Package) -> Result<Summary, Problem> {
        let started = Instant::now();
        ndjson::write(&Line::PackageStarted { name });
        // Specs that read files find them as they do when the package is tested alone.
        std::env::set_current_dir(folder).map_err(|error| Problem::unreadable(folder, error))?;
        let mut settings = settings_of_package(self.test, self.workspace, &self.shared_coverage, folder, self.current)?;
        self.test.apply_coverage_rules(&mut settings)?;
        ndjson::check_alone(&settings.report)?;
        // Standard output must stay JSON, if a package has made it so.
        self.settings.report.formatters.clone_from(&settings.report.formatters);
        self.merged.open(&settings.report);
        self.merged.open_separate(&self.settings, name, &settings)?;
        settings.source.notes.insert(0, format!("package {name}"));

        // The flag limits the whole workspace, and a package's setting only that package.
        let limited_since = if self.test.run_timeout.is_some() { self.started } else { started };
        let request = Request { started, limited_since, ..self.test.request(settings, self.current) };
        let mut session = Session::new(request, self.cancellation)?;
        let mut planned = session.plan()?;
        let unmatched = std::mem::take(&mut planned.plan.unmatched_words);
        self.unmatched_words.retain(|word| unmatched.contains(word));
        self.has_found_a_test |= planned.is_part || !planned.is_filtered;
        planned.is_part |= planned.is_filtered;
        let specs = planned.plan.specs.iter();
        let projects: BTreeMap<_, _> = specs.map(|it| (&it.shown_path, it.project.as_deref())).collect();
        self.unmatched_projects.retain(|name| !projects.values().any(|project| *project == Some(*name)));

        let mut summary = Summary::without_tests(Outcome::Crashed, Vec::new());
        session.report(&planned, &mut |event| match event {
            Event::File(file) => {
                self.has_found_a_test |= !file.tests.is_empty();
                self.unmatched_words.retain(|word| !file.tests.iter().any(|test| test.full_name.contains(word)));
                self.merged.add(folder, name, projects.get(&file.path).copied().flatten(), file);
            }
            Event::Finished(finished) => summary = finished.clone(),
            _ => {}
        })?;
        self.merged.conclude(&summary);
        Ok(summary)
    }

    /// If some filter has selected no test in any package.
    fn unmatched(&self) -> Option<Summary> {
        let words =
            self.unmatched_words.iter().map(|word| format!("no test matches the filter \"{word}\", in any package"));
        let mut notes: Vec<_> = words.collect();
        if notes.is_empty() && !self.has_found_a_test {
            notes.push("no test matches the filter, in any package".into());
        }
        let projects = self.unmatched_projects.iter();
        notes.extend(projects.map(|name| format!("no project named \"{name}\" has a spec, in any package")));
        let outcome = Outcome::Incomplete { allowed: self.test.pass_with_no_tests };
        (!notes.is_empty()).then(|| Summary::without_tests(outcome, notes.into_iter().map(Note::from).collect()))
    }
}
