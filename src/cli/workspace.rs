//! `perilune test --workspace`: one run for each package, with its own place and settings, and a sum of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::exit::Exit;
use super::outputs::{self, Outputs};
use super::refuse;
use super::selection::Selected;
use super::test::{Round, Test};
use crate::cancellation::Cancellation;
use crate::config::workspace::{Package, Workspace};
use crate::config::{CoverageSettings, Problem, Settings, normalize};
use crate::event::{Event, Outcome, Summary};
use crate::report::{Merged, Reporters, separate_files};
use crate::run::{build, choose_lane};

#[derive(Args)]
pub struct WorkspaceFlags {
    /// Test each package of the workspace in turn
    #[arg(long, conflicts_with = "watch")]
    workspace: bool,

    /// Only these packages, by name
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "workspace")]
    packages: Vec<String>,

    /// The folder that declares the workspace [default: the nearest]
    #[arg(long, value_name = "FOLDER", requires = "workspace")]
    workspace_root: Option<PathBuf>,
}

struct Session<'a> {
    test: &'a Test,
    current: &'a Path,
    workspace: &'a Workspace,
    shared_coverage: CoverageSettings,
    /// Those under which the sum is reported.
    settings: Settings,
    cancellation: &'a Cancellation,
    merged: Merged<'a>,
    /// A filter need only find its tests in one package. These words have in none so far.
    unmatched_words: BTreeSet<String>,
    unmatched_projects: BTreeSet<&'a str>,
    has_found_a_test: bool,
    started: Instant,
}

impl WorkspaceFlags {
    pub fn is_wanted(&self) -> bool {
        self.workspace
    }

    fn choose<'a>(&self, workspace: &'a Workspace) -> Result<Vec<&'a Package>, Problem> {
        let names: Vec<_> = workspace.packages.iter().map(|package| package.name.clone()).collect();
        if names.is_empty() {
            return Err(Problem::refusal(
                "the workspace has no package to test",
                "give each a Rojo project or settings",
            ));
        }
        if let Some(unknown) = self.packages.iter().find(|name| !names.contains(name)) {
            let message = format!("the workspace has no package \"{unknown}\"");
            return Err(Problem::new(message, format!("it has {}", names.join(", "))));
        }
        Ok(workspace
            .packages
            .iter()
            .filter(|it| self.packages.is_empty() || self.packages.contains(&it.name))
            .collect())
    }

    /// Finds the workspace, and removes the reports of an earlier run. Gives the settings for the sum.
    pub fn start(&self, test: &Test, current: &Path) -> Result<(Workspace, Settings), Problem> {
        let folder = normalize(current, self.workspace_root.clone().unwrap_or_default());
        let of_flags = test.flags_alone(&folder, current);
        let workspace =
            Workspace::find(&folder).and_then(|workspace| self.choose(&workspace).map(drop).and(Ok(workspace)));
        let workspace = workspace.inspect_err(|_| {
            _ = Outputs::of(&of_flags).clear(&of_flags);
            _ = folder.ancestors().any(outputs::clear_remembered);
        })?;
        let root = workspace.root.clone();
        let mut settings = Settings { root, report: workspace.report(), is_package: true, ..Settings::default() };
        test.report.apply(&mut settings.report, current);

        let (mut outputs, shared) = (Outputs::of(&settings), shared_coverage(&workspace));
        for Package { name, folder } in self.choose(&workspace)? {
            // The package reports its own mistake when its turn comes.
            let Ok(package) = settings_of_package(test, &workspace, &shared, folder, current) else {
                outputs::clear_remembered(&workspace.root);
                continue;
            };
            outputs.add(&package);
            for (format, file) in separate_files(&settings, name, &package)? {
                outputs.add_document(format, file);
            }
        }
        outputs.clear(&settings)?;
        outputs.remember(&settings, &Outputs::of(&of_flags));
        Ok((workspace, settings))
    }

    pub fn run(&self, test: &Test, current: &Path, cancellation: &Cancellation) -> Result<Exit, Problem> {
        let started = Instant::now();
        let (workspace, settings) = self.start(test, current)?;
        let mut notes = workspace.check()?;
        let packages = self.choose(&workspace)?;
        let mut session = Session {
            test,
            current,
            workspace: &workspace,
            shared_coverage: shared_coverage(&workspace),
            settings,
            cancellation,
            merged: Merged::new(&workspace.root),
            unmatched_words: test.selection.filters.iter().cloned().collect(),
            unmatched_projects: test.selection.project.iter().map(String::as_str).collect(),
            has_found_a_test: false,
            started,
        };
        session.merged.open(&session.settings.report);

        let (mut summaries, mut faults, mut others, mut is_misused) = (Vec::new(), Vec::new(), Vec::new(), false);
        let mut waiting = packages.iter();
        for package in waiting.by_ref() {
            let exit = match session.run(package) {
                Ok(summary) => Exit::from(summaries.push_mut(summary).outcome),
                Err(problem) => {
                    let problem = Problem { message: format!("{}: {}", package.name, problem.message), ..problem };
                    is_misused |= !problem.is_refusal;
                    faults.push(Summary::without_tests(
                        if cancellation.is_requested() { Outcome::Cancelled } else { Outcome::Refused },
                        problem.message.lines().map(str::to_owned).collect(),
                    ));
                    refuse(&problem)
                }
            } as i32;
            others.extend((exit != 0).then(|| format!("{} (exit {exit})", package.name)));
            if cancellation.is_requested() {
                break;
            }
        }
        others.extend(waiting.clone().map(|package| format!("{} (not started)", package.name)));
        if waiting.len() == 0 && faults.is_empty() {
            faults.extend(session.unmatched());
            notes.extend(faults.iter().flat_map(|fault| fault.notes.clone()));
        } else if waiting.len() > 0 && Summary::sum(&summaries).outcome != Outcome::Failed {
            faults.push(Summary::without_tests(Outcome::Cancelled, Vec::new()));
        }
        let rest = if others.is_empty() { String::new() } else { format!("; not {}", others.join(", ")) };
        notes.push(format!("{} of {} packages passed{rest}", packages.len() - others.len(), packages.len()));

        let sum = Summary { notes, duration: started.elapsed(), ..Summary::sum(summaries.iter().chain(&faults)) };
        let outcome = sum.outcome;
        Reporters::new(&session.settings).emit(&Event::Finished(sum));
        session.merged.deliver(&faults)?;
        Ok(if is_misused && outcome != Outcome::Crashed { Exit::BadUsage } else { outcome.into() })
    }
}

/// The root's coverage settings. A `jest.config` there that cannot be read may be for Node's own Jest.
fn shared_coverage(workspace: &Workspace) -> CoverageSettings {
    Settings::load(&workspace.root).map_or_else(|_| workspace.coverage().clone(), |root| root.coverage)
}

fn settings_of_package(
    test: &Test,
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

impl Session<'_> {
    fn run(&mut self, Package { name, folder }: &Package) -> Result<Summary, Problem> {
        let started = Instant::now();
        // Specs that read files find them as they do when the package is tested alone.
        std::env::set_current_dir(folder).map_err(|error| Problem::unreadable(folder, error))?;
        let mut settings = settings_of_package(self.test, self.workspace, &self.shared_coverage, folder, self.current)?;
        self.test.apply_coverage_rules(&mut settings)?;
        // Standard output must stay JSON, if a package has made it so.
        self.settings.report.formatters.clone_from(&settings.report.formatters);
        self.merged.open(&settings.report);
        self.merged.open_separate(&self.settings, name, &settings)?;
        settings.notes.insert(0, format!("package {name}"));

        let lane = choose_lane(&settings)?;
        // The flag limits the whole workspace, and a package's setting only that package.
        let limited_since = if self.test.run_timeout.is_some() { self.started } else { started };
        build(&settings, limited_since, self.cancellation)?;
        let (mut plan, selected) = self.test.selection.plan(&mut settings, self.current)?;
        let unmatched = std::mem::take(&mut plan.unmatched_words);
        self.unmatched_words.retain(|word| unmatched.contains(word));
        self.has_found_a_test |= selected.is_part || !selected.is_filtered;
        let selected = Selected { is_part: selected.is_part || selected.is_filtered, ..selected };
        let projects: BTreeMap<_, _> = plan.specs.iter().map(|it| (&it.shown_path, it.project.as_deref())).collect();
        self.unmatched_projects.retain(|name| !projects.values().any(|project| *project == Some(*name)));

        let mut summary = Summary::without_tests(Outcome::Crashed, Vec::new());
        let round = Round { lane: lane.as_deref(), selected, started, limited_since, cancellation: self.cancellation };
        self.test.execute(&settings, &plan, round, &mut |event| match event {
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
        (!notes.is_empty()).then(|| Summary::without_tests(outcome, notes))
    }
}
