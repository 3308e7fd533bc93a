//! jest-roblox-cli's flags for setup files and type tests, and those that need do nothing.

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

    /// Milliseconds that an Open Cloud task may take
    #[arg(long, value_name = "MS")]
    timeout: Option<NonZeroU64>,

    #[arg(long = "sourceMap", hide = true)]
    _source_map: bool,

    #[arg(long = "no-upload-cache", hide = true)]
    _no_upload_cache: bool,
}

impl JestFlags {
    pub fn apply(&self, settings: &mut Settings, current: &Path) {
        if let Some(milliseconds) = self.timeout {
            settings.cloud.timeout = Seconds(Duration::from_millis(milliseconds.get()));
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
