//! The flags that choose which tests run.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;

use clap::Args;

use crate::config::{Pattern, Problem, Settings};
use crate::plan::{self, Filter, Plan};
use crate::run::Failures;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Choosing tests")]
pub struct SelectionFlags {
    /// `unit` or `e2e`, then paths, or parts of tests' full names
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,

    /// Only tests whose name matches this regular expression
    #[arg(short = 't', long, visible_alias = "testNamePattern", value_name = "REGEX")]
    pub test_name_pattern: Option<Pattern>,

    /// Only specs whose path matches this regular expression
    #[arg(long, visible_alias = "testPathPattern", value_name = "REGEX")]
    pub test_path_pattern: Vec<Pattern>,

    /// Only the specs of these Jest projects
    #[arg(long, value_name = "NAME", num_args = 1..)]
    project: Vec<String>,

    /// Only the spec files that failed last time, if any did
    #[arg(long, alias = "onlyFailures")]
    only_failed: bool,

    /// Only the Ith of N parts, for a CI matrix
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,

    /// Only specs that the changes since this git ref could reach
    #[arg(long, value_name = "REF")]
    affected_since: Option<String>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let number = |text: &str| text.parse().ok().map(NonZeroUsize::get);
    let parts = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
    parts.filter(|(index, count)| index <= count).ok_or("expected I/N, with I from 1 to N, such as 2/4")
}

/// How a plan came to have the jobs that it has.
#[derive(Clone, Copy)]
pub struct Selected {
    /// Whether the user asked for only some of the tests.
    pub is_filtered: bool,
    /// Whether it is a part of what they asked for, such as a shard, and so may rightly hold no test.
    pub is_part: bool,
}

impl SelectionFlags {
    /// Builds the project, and plans a run of the chosen tests.
    pub fn plan(&self, settings: &Settings, current: &Path) -> Result<(Plan, Selected), Problem> {
        plan::build(settings)?;
        let filter = Filter::new(&self.filters, current, &settings.root);
        let mut plan = plan::make(settings, &filter)?;
        if !self.test_path_pattern.is_empty() {
            // Jest matches whole paths, so a pattern for it may begin with a slash.
            let matches = |path: &str| self.test_path_pattern.iter().any(|pattern| pattern.matches(path));
            plan.keep_specs(|spec| matches(&spec.shown_path) || matches(&format!("/{}", spec.shown_path)));
        }
        self.keep_projects(&mut plan)?;

        let asked_for = plan.spec_count();
        // First, because every machine must deal out the same jobs.
        if let Some((index, count)) = self.shard {
            plan.jobs = std::mem::take(&mut plan.jobs).into_iter().skip(index - 1).step_by(count).collect();
            plan.notes.push(format!("shard {index}/{count}: {} of {asked_for} spec files", plan.spec_count()));
        }
        if let Some(reference) = &self.affected_since {
            keep_affected(settings, &mut plan, reference)?;
        }
        if self.only_failed {
            keep_failures(settings, &mut plan);
        }
        let is_filtered = !filter.is_empty()
            || self.test_name_pattern.is_some()
            || !self.test_path_pattern.is_empty()
            || !self.project.is_empty();
        let is_part = plan.spec_count() < asked_for;
        if is_part {
            // What they name may lie in another part.
            plan.unmatched_words.clear();
        }
        Ok((plan, Selected { is_filtered, is_part }))
    }

    fn keep_projects(&self, plan: &mut Plan) -> Result<(), Problem> {
        if self.project.is_empty() {
            return Ok(());
        }
        let known: BTreeSet<_> = plan.specs.iter().filter_map(|spec| spec.project.as_deref()).collect();
        if let Some(unknown) = self.project.iter().find(|name| !known.contains(name.as_str())) {
            let hint = match Vec::from_iter(known).join(", ") {
                names if names.is_empty() => {
                    "a project is a folder with a jest.config; for Rojo's, use --rojo-project".into()
                }
                names => format!("the projects are {names}"),
            };
            return Err(Problem::new(format!("no project named \"{unknown}\" has a spec"), hint));
        }
        plan.keep_specs(|spec| spec.project.as_ref().is_some_and(|name| self.project.contains(name)));
        Ok(())
    }
}

fn keep_affected(settings: &Settings, plan: &mut Plan, reference: &str) -> Result<(), Problem> {
    let (changed, before) = (plan::changed_since(&settings.root, reference)?, plan.spec_count());
    let note = match plan::affected(settings, plan, &changed) {
        Ok(affected) => {
            plan.jobs.retain(|job| job.members.iter().any(|member| affected[member.spec]));
            format!("{} of {before} spec files", plan.spec_count())
        }
        Err(path) => format!("every spec, through {}", settings.show(&path)),
    };
    plan.notes.push(format!("affected since {reference}: {note}"));
    Ok(())
}

/// With no failure on record, as in a fresh checkout, running nothing would look like a pass.
pub fn keep_failures(settings: &Settings, plan: &mut Plan) {
    let failures = Failures::load(settings, plan);
    let mut members = plan.jobs.iter().flat_map(|job| &job.members);
    if members.any(|member| failures.contains(&plan.specs[member.spec].shown_path)) {
        plan.keep_specs(|spec| failures.contains(&spec.shown_path));
    } else {
        plan.notes.push("no failure is on record, so nothing is left out".into());
    }
}
