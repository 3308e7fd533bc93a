//! Settings: `perilune.toml`, which the command line then overrides.

pub mod cloud;
mod coverage;
mod engine;
pub mod foreign;
pub mod jest_options;
mod jest_project;
mod limits;
mod pattern;
mod problem;
mod remotes;
mod report;
mod root;
mod runner;
mod schema;
mod sources;
mod state;
mod studio;
mod typecheck;
mod values;
mod walking;
pub mod workspace;
mod writing;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

pub use coverage::{CoverageReporter, CoverageSettings, Goals, Percent, Thresholds};
pub use engine::{AUTO_PARALLEL, Backend, Cloud, Pins, Upload};
pub use jest_project::JestProject;
pub use limits::Megabytes;
pub use pattern::Pattern;
pub use problem::{Problem, decode_text, listed, parse_toml, read_text};
pub use remotes::Remotes;
pub use report::{FileFormat, Formatter, ProgressMode, Report};
pub use root::{PACKAGE_FOLDERS, find_root, normalize, paths_in, relative};
pub use runner::Runner;
pub use schema::schema;
pub use studio::{DataModel, Shutdown, Studio};
pub use values::{BackgroundErrors, Globs, ProjectChoice, Seconds, Security, SignalBehavior};
pub use walking::{own_files, walk_fault};
pub use writing::{write_in_place, write_private, write_whole};

pub const FILE_NAME: &str = "perilune.toml";

/// Every path is absolute once loaded.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(skip)]
    pub root: PathBuf,
    pub rojo_project: ProjectChoice,
    pub place: Option<PathBuf>,
    pub base_place: Option<PathBuf>,
    pub build: Option<String>,
    pub unit_folder: PathBuf,
    pub e2e_folder: PathBuf,
    pub exclude: Globs,
    pub roots: Option<Globs>,
    pub jest_config: Option<sources::JestConfig>,
    pub jest_projects: Vec<JestProject>,
    pub typecheck: typecheck::Typecheck,
    pub workspace: workspace::Options,
    /// Whether this run is one package's part of a workspace's, which writes the report files.
    #[serde(skip)]
    pub is_package: bool,
    /// Other runners' files that these settings were read from.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    /// What the user should know of how these settings were read.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// The text of these settings, whichever files they came from, before any flag.
    #[serde(skip)]
    pub as_read: String,
    pub script_tests: Globs,
    pub runners: Vec<Runner>,
    pub setup_files: Vec<PathBuf>,
    pub builtin_frameworks: bool,
    pub tolerate: Globs,
    pub workers: Option<NonZeroUsize>,
    pub test_timeout: Seconds,
    pub wait_timeout: Seconds,
    pub file_timeout: Option<Seconds>,
    pub run_timeout: Option<Seconds>,
    pub memory_limit: Megabytes,
    pub seed: u64,
    pub start_time: Option<i64>,
    pub signal_behavior: Option<SignalBehavior>,
    pub is_studio: bool,
    pub remotes: Remotes,
    pub security: Security,
    pub background_errors: BackgroundErrors,
    pub allow_not_run: bool,
    pub pass_with_no_tests: bool,
    pub backend: Backend,
    pub escalate_to: Option<Backend>,
    pub fallback: bool,
    pub pin: Pins,
    pub allow_http: bool,
    pub cloud: Cloud,
    pub studio: Studio,
    #[serde(skip)]
    pub is_fresh: bool,
    #[serde(skip)]
    pub audits: bool,
    pub coverage: CoverageSettings,
    /// Whether the `CI` variable is set.
    #[serde(skip)]
    pub ci: bool,
    #[serde(skip)]
    pub updates_snapshots: bool,
    /// If there is one, only the tests that it matches run.
    #[serde(skip)]
    pub test_names: Option<Pattern>,
    /// Whether every test is skipped, to learn its name.
    #[serde(skip)]
    pub only_lists: bool,
    pub report: Report,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            root: PathBuf::new(),
            rojo_project: ProjectChoice::Automatic,
            place: None,
            base_place: None,
            build: None,
            unit_folder: "tests/unit".into(),
            e2e_folder: "tests/e2e".into(),
            exclude: Globs::default(),
            roots: None,
            jest_config: None,
            jest_projects: Vec::new(),
            typecheck: typecheck::Typecheck::default(),
            workspace: workspace::Options::default(),
            is_package: false,
            files: Vec::new(),
            notes: Vec::new(),
            as_read: String::new(),
            script_tests: Globs::default(),
            runners: Vec::new(),
            setup_files: Vec::new(),
            builtin_frameworks: true,
            tolerate: Globs::default(),
            workers: None,
            test_timeout: Seconds(Duration::from_secs(30)),
            wait_timeout: Seconds(Duration::from_secs(600)),
            file_timeout: None,
            run_timeout: None,
            memory_limit: Megabytes::DEFAULT,
            seed: 0,
            start_time: None,
            signal_behavior: None,
            is_studio: false,
            remotes: Remotes::default(),
            security: Security::Game,
            background_errors: BackgroundErrors::Warn,
            allow_not_run: false,
            pass_with_no_tests: false,
            backend: Backend::Auto,
            escalate_to: None,
            fallback: true,
            pin: Pins::default(),
            allow_http: false,
            cloud: Cloud::default(),
            studio: Studio::default(),
            is_fresh: false,
            audits: false,
            coverage: CoverageSettings::default(),
            ci: false,
            updates_snapshots: false,
            test_names: None,
            only_lists: false,
            report: Report::default(),
        }
    }
}

impl Settings {
    /// Those of a project in `root` that has no settings file.
    pub fn defaults(root: &Path) -> Self {
        let mut settings = Self { root: root.to_owned(), ..Self::default() };
        settings.coverage.directory = root.join(&settings.coverage.directory);
        settings
    }

    pub fn load(root: &Path) -> Result<Self, Problem> {
        Self::load_over(root, None)
    }

    /// `jest_config` takes the place of the one that the project has.
    pub fn load_over(root: &Path, jest_config: Option<&Path>) -> Result<Self, Problem> {
        let mut settings = sources::read(root, jest_config)?;
        settings.root = root.to_owned();

        let project = match &mut settings.rojo_project {
            ProjectChoice::File(path) => Some(path),
            _ => None,
        };
        let paths = [&mut settings.unit_folder, &mut settings.e2e_folder, &mut settings.coverage.directory].into_iter();
        let paths = paths.chain(project).chain(&mut settings.place).chain(&mut settings.base_place);
        for path in paths.chain(&mut settings.studio.path).chain(&mut settings.setup_files) {
            *path = normalize(root, &*path);
        }
        settings.report.anchor(root);
        settings.runners.iter().try_for_each(|runner| runner.check(root))?;
        Ok(settings)
    }

    /// Whether a file is kept from being a spec, whatever its name.
    pub fn leaves_out(&self, file: &Path) -> bool {
        self.exclude.covers(&self.root, file)
            || self.setup_files.iter().any(|setup| setup == file)
            || self.runner_of(file).is_some()
    }

    /// Whether specs are looked for where this file is.
    pub fn is_searched(&self, file: &Path) -> bool {
        self.roots
            .as_ref()
            .is_none_or(|roots| roots.covers(&self.root, file) || roots.matches(".") || roots.matches(""))
            || file.starts_with(&self.unit_folder)
            || file.starts_with(&self.e2e_folder)
            || self.script_tests.covers(&self.root, file)
    }

    pub fn worker_count(&self) -> NonZeroUsize {
        self.workers.unwrap_or_else(crate::os::core_count)
    }

    pub fn below_root<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(&self.root).unwrap_or(file)
    }

    /// A path as reports show it.
    pub fn show(&self, path: &Path) -> String {
        relative(&self.root, path)
    }
}
