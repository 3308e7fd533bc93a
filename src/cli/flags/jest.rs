//! jest-roblox-cli's flags for setup files and type tests, and those that need do nothing.

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use crate::config::{JestProject, Seconds, Settings, normalize};

#[derive(Args)]
pub struct JestFlags {
    /// Modules to run before each Jest spec, in place of the config's
    #[arg(long = "setupFiles", value_name = "PATH", num_args = 1..)]
    setup_files: Vec<String>,

    /// Modules to run after those
    #[arg(long = "setupFilesAfterEnv", value_name = "PATH", num_args = 1..)]
    setup_files_after_env: Vec<String>,

    /// Also run type tests, through the project's tsc or luau-lsp
    #[arg(long)]
    typecheck: bool,

    /// Run only type tests
    #[arg(long, visible_alias = "typecheckOnly")]
    typecheck_only: bool,

    /// The tsconfig for type tests [default: tsconfig.json]
    #[arg(long, visible_alias = "typecheckTsconfig", value_name = "FILE")]
    typecheck_tsconfig: Option<PathBuf>,

    /// Milliseconds that the tests may take in Open Cloud or Studio
    #[arg(long, value_name = "MS")]
    timeout: Option<NonZeroU64>,

    #[arg(long = "sourceMap", hide = true)]
    _source_map: bool,

    #[arg(long = "no-upload-cache", hide = true)]
    _no_upload_cache: bool,

    /// perilune listens wherever its plugin was told to dial.
    #[arg(long = "port", value_name = "N", hide = true)]
    _port: Option<u16>,
}

/// Writes `--bail 2` as `--bail=2`. Such a flag may also stand alone before a filter, so only what could be
/// its value is taken.
pub fn join_optional_values(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut joined: Vec<OsString> = Vec::new();
    for argument in arguments {
        let has_such_flags =
            joined.get(1).is_some_and(|command| ["test", "audit", "doctor"].iter().any(|it| command == it));
        let is_number = argument.to_str().is_some_and(|text| text.parse::<usize>().is_ok());
        let takes_it = |flag: &&mut OsString| {
            **flag == "--bail" && is_number || **flag == "--parallel" && (is_number || argument == "auto")
        };
        match joined.last_mut().filter(|_| has_such_flags).filter(takes_it) {
            Some(flag) => flag.extend(["=".into(), argument]),
            None => joined.push(argument),
        }
    }
    joined
}

impl JestFlags {
    pub fn apply(&self, settings: &mut Settings, current: &Path) {
        if let Some(milliseconds) = self.timeout {
            settings.cloud.timeout = Seconds(Duration::from_millis(milliseconds.get()));
            settings.studio.file_timeout = settings.cloud.timeout;
        }
        let typecheck = &mut settings.typecheck;
        typecheck.enabled |= self.typecheck;
        typecheck.only |= self.typecheck_only;
        if let Some(file) = &self.typecheck_tsconfig {
            typecheck.tsconfig = Some(normalize(current, file));
        }

        if settings.jest_projects.is_empty() && self.setup_files.len() + self.setup_files_after_env.len() > 0 {
            settings.jest_projects.push(JestProject::default());
        }
        for project in &mut settings.jest_projects {
            if !self.setup_files.is_empty() {
                project.setup_files.clone_from(&self.setup_files);
            }
            if !self.setup_files_after_env.is_empty() {
                project.setup_files_after_env.clone_from(&self.setup_files_after_env);
            }
        }
    }
}
