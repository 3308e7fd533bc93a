//! `perilune test --watch`: a round of tests after each save, and after each key.

mod impact;
mod inputs;
mod keys;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::exit::Exit;
use super::refuse;
use super::selection::{Selected, SelectionFlags, keep_failures, needs_every_spec};
use super::test::{Round, Test};
use crate::cancellation::Cancellation;
use crate::config::{Backend, Pattern, Problem, find_root};
use crate::event::Event;
use crate::plan::{Job, Plan, Spec};
use crate::report::plain_line;
use crate::run::{Failures, build, choose_lane};
use impact::Standing;
use inputs::{Inputs, Scope, differences, settings_files};
use keys::Command;

/// A save is several events, and is over once there has been none for this long.
const QUIET: Duration = Duration::from_millis(15);
/// A stream of events, such as from a log, holds a round back no longer than this.
const MAX_DELAY: Duration = Duration::from_secs(1);

enum Message {
    Touched(Vec<PathBuf>),
    Key(Command),
}

struct Session<'a> {
    test: &'a Test,
    current: &'a Path,
    selection: SelectionFlags,
    watcher: RecommendedWatcher,
    /// What is watched beside the root.
    outliers: BTreeSet<PathBuf>,
    scope: Scope,
    /// The inputs as they are, and as they were for the last round that got as far as running.
    files: Inputs,
    tested: Inputs,
    standing: Standing,
    /// That of the round that is running.
    cancellation: Arc<Mutex<Cancellation>>,
}

pub fn run(test: &Test, current: &Path) -> Result<Exit, Problem> {
    let settings = test.start(current)?;
    let (sender, messages) = mpsc::channel();
    let (key_sender, root) = (sender.clone(), settings.root.clone());
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| match event {
        Ok(event) if event.kind.is_access() => {}
        Ok(event) if !event.need_rescan() => _ = sender.send(Message::Touched(event.paths)),
        _ => _ = sender.send(Message::Touched(vec![root.clone()])),
    });
    let mut session = Session {
        test,
        current,
        selection: test.selection.clone(),
        watcher: watcher.map_err(unwatchable)?,
        outliers: BTreeSet::new(),
        scope: Scope::new(&settings),
        files: Inputs::new(),
        tested: Inputs::new(),
        standing: Standing::default(),
        cancellation: Arc::default(),
    };
    session.watcher.watch(&settings.root, RecursiveMode::Recursive).map_err(unwatchable)?;
    session.scope.refresh(&mut session.files, &settings.root);

    let running = session.cancellation.clone();
    let has_keys = keys::listen(move |command| {
        running.lock().unwrap_or_else(PoisonError::into_inner).request();
        _ = key_sender.send(Message::Key(command));
    });
    let mut command = Some(Command::Again);
    while !matches!(command, Some(Command::Quit)) {
        if let Err(problem) = session.round(command) {
            test.remove_old_reports(current);
            refuse(&problem);
        }
        say(&if has_keys { format!("watching: {}", keys::LEGEND) } else { "watching".into() });
        command = session.wait(&messages);
    }
    Ok(Exit::Success)
}

fn unwatchable(error: notify::Error) -> Problem {
    Problem::new(format!("the project cannot be watched: {error}"), "raise the system's limit on watched files")
}

/// Standard output is left to the report.
fn say(line: &str) {
    let style = anstyle::Style::new().dimmed();
    _ = writeln!(anstream::stderr(), "{style}{}{style:#}\n", plain_line(line));
}

/// Nothing for no text, which takes the filter off.
fn pattern(text: &str) -> Result<Option<Pattern>, Problem> {
    let pattern = (!text.is_empty()).then(|| text.parse()).transpose();
    pattern.map_err(|message: String| Problem::new(message, "put \\ before a sign such as ( or ["))
}

impl Session<'_> {
    /// Until a key is pressed, or else some input has changed.
    fn wait(&mut self, messages: &Receiver<Message>) -> Option<Command> {
        let before = self.files.clone();
        while self.files == before {
            let (first, mut touched) = (messages.recv().unwrap_or(Message::Key(Command::Quit)), Vec::new());
            let (deadline, mut command) = (Instant::now() + MAX_DELAY, None);
            let rest = std::iter::from_fn(|| (Instant::now() < deadline).then(|| messages.recv_timeout(QUIET).ok())?);
            for message in [first].into_iter().chain(rest) {
                match message {
                    Message::Touched(paths) => touched.extend(paths.iter().flat_map(|path| self.scope.aliases(path))),
                    Message::Key(key) => {
                        command = Some(key);
                        break;
                    }
                }
            }
            touched.sort();
            touched.dedup_by(|inner, outer| inner.starts_with(outer));
            touched.iter().for_each(|path| self.scope.refresh(&mut self.files, path));
            // A folder that was made anew has lost its watch.
            self.outliers.retain(|path| touched.binary_search(path).is_err());
            self.widen([]);
            if command.is_some() {
                return command;
            }
        }
        None
    }

    /// With no command, it is for a save.
    fn round(&mut self, command: Option<Command>) -> Result<(), Problem> {
        let (started, cancellation) = (Instant::now(), Cancellation::default());
        *self.cancellation.lock().unwrap_or_else(PoisonError::into_inner) = cancellation.clone();
        let mut settings = self.test.settings_in(&find_root(self.current), self.current)?;
        self.test.apply_coverage_rules(&mut settings)?;
        self.scope.follow(&settings);
        self.widen(settings_files(&settings));
        match &command {
            Some(Command::All) => self.selection = SelectionFlags::default(),
            Some(Command::FilterNames(text)) => self.selection.test_name_pattern = pattern(text)?,
            Some(Command::FilterPaths(text)) => self.selection.test_path_pattern = Vec::from_iter(pattern(text)?),
            Some(Command::UpdateSnapshots) => settings.updates_snapshots = true,
            _ => {}
        }
        if matches!(command, Some(Command::All | Command::FilterNames(_) | Command::FilterPaths(_) | Command::Again)) {
            self.standing.clear();
        }
        let lane = if matches!(command, Some(Command::UseEngine)) {
            let missing = || Problem::new("no engine is at hand", "docs/engine-lanes.md says how to set one up");
            Some(choose_lane(&settings)?.ok_or_else(missing)?)
        } else {
            // With no lane, this is the simulator and whatever an engine has already said.
            settings.backend = Backend::Auto;
            None
        };
        settings.test_names.clone_from(&self.selection.test_name_pattern);

        let built = build(&settings, started, &cancellation);
        let planned = built.and_then(|()| self.selection.plan(&mut settings, self.current));
        if settings.build.is_some() {
            self.scope.refresh(&mut self.files, &settings.root);
        }
        let (mut plan, selected) = planned?;
        if let Some(first) = differences(&self.tested, &self.files).first().filter(|_| command.is_none()) {
            say(&format!("changed: {}", settings.show(first)));
        }
        // A custom runner's files may be of any kind.
        let claimed = plan.specs.iter().filter(|spec| spec.file.is_none()).filter_map(|spec| spec.authored.clone());
        self.widen(plan.mounts(&settings).into_iter().chain(claimed));
        self.standing.outdate(&settings, &plan, &self.tested, &self.files);
        self.tested.clone_from(&self.files);

        let asked_for = plan.spec_count();
        let failures = Failures::load(&settings, &plan);
        let any = |job: &Job, specs: &[Spec], test: &dyn Fn(&Spec) -> bool| {
            job.members.iter().any(|member| test(&specs[member.spec]))
        };
        match command {
            None if needs_every_spec(&settings) => {}
            None => plan.jobs.retain(|job| any(job, &plan.specs, &|spec| !self.standing.contains(spec))),
            Some(Command::Failures) => keep_failures(&settings, &mut plan),
            Some(_) => {}
        }
        plan.jobs.sort_by_key(|job| !any(job, &plan.specs, &|spec| failures.contains(&spec.shown_path)));
        let is_part = plan.spec_count() < asked_for;
        if is_part {
            // Coverage of a few specs would pass for that of all.
            settings.coverage.enabled = false;
            plan.unmatched_words.clear();
        }
        if is_part && plan.jobs.is_empty() && plan.type_tests.is_empty() {
            say("no spec loaded what changed");
        } else {
            let selected = Selected { is_part: is_part || selected.is_part, ..selected };
            let round =
                Round { lane: lane.as_deref(), selected, started, limited_since: started, cancellation: &cancellation };
            self.test.execute(&settings, &plan, round, &mut |event| {
                if let Event::File(file) = event {
                    self.standing.record(file);
                }
            })?;
        }
        self.close_round(&plan, failures);
        Ok(())
    }

    fn close_round(&mut self, plan: &Plan, failures: Failures) {
        let ran: Vec<_> = plan.jobs.iter().flat_map(|job| &job.members).map(|it| &plan.specs[it.spec]).collect();
        // A string require may lead anywhere.
        let strays: Vec<_> = self.standing.loaded().filter(|file| !self.files.contains_key(*file)).cloned().collect();
        self.widen(strays.clone());
        self.tested.extend(strays.into_iter().filter_map(|file| self.files.get(&file).cloned().map(|it| (file, it))));
        // The snapshots that this round wrote call for no other.
        for snapshot in ran.iter().filter_map(|spec| spec.snapshot_file()) {
            [&mut self.files, &mut self.tested].into_iter().for_each(|inputs| self.scope.refresh(inputs, &snapshot));
        }
        let others = failures.files() - ran.iter().filter(|spec| failures.contains(&spec.shown_path)).count();
        if others > 0 {
            say(&format!("still failing, and not run this time: {others} of the spec files"));
        }
    }

    fn widen(&mut self, mounts: impl IntoIterator<Item = PathBuf>) {
        self.scope.widen(&mut self.files, mounts);
        for path in self.scope.outliers() {
            let is_covered = path.ancestors().any(|ancestor| self.outliers.contains(ancestor));
            if is_covered || !path.exists() {
                continue;
            }
            self.outliers.insert(path.clone());
            // A save may replace a file and a build its folder, and a watch on either would go with it.
            let beside = path.parent().map_or(Ok(()), |folder| self.watcher.watch(folder, RecursiveMode::NonRecursive));
            let within = if path.is_dir() { self.watcher.watch(path, RecursiveMode::Recursive) } else { Ok(()) };
            beside.and(within).err().into_iter().for_each(|error| _ = refuse(&unwatchable(error)));
        }
    }
}
