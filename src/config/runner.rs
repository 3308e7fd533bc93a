//! The `[[runners]]` settings: files whose verdict is the exit code of a script or a command.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{FILE_NAME, Globs, Problem, Seconds, Settings};

/// With neither `script` nor `command`, each file is its own script.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runner {
    /// Globs or folders. Each of their files is one test.
    pub files: Globs,
    /// A Luau script, which is given the file's path. By default, the file itself is run.
    pub script: Option<PathBuf>,
    /// The game that the script runs in. By default there is none.
    pub place: Option<PathBuf>,
    /// A program and its arguments, with no shell. `{file}` is the file's path, which otherwise comes last. By default
    /// a script is run instead.
    pub command: Option<Vec<String>>,
    /// Whether one process is given all the files, which then share its verdict.
    #[serde(default)]
    pub together: bool,
    /// Real seconds, after which the runner is ended and fails. By default, `test-timeout`.
    pub timeout: Option<Seconds>,
}

impl Runner {
    pub(super) fn check(&self, root: &Path) -> Result<(), Problem> {
        let missing = [&self.script, &self.place].into_iter().flatten().find(|path| !root.join(path).exists());
        let (fault, hint) = match (&self.command, missing) {
            (Some(_), _) if self.script.is_some() || self.place.is_some() => {
                ("has a `command` as well as a `script` or a `place`".into(), "give only one way to run its files")
            }
            (Some(words), _) if words.is_empty() => {
                ("has an empty `command`".into(), "list the program, and then each of its arguments")
            }
            (None, _) if self.together && self.script.is_none() => {
                ("runs its files `together`, but has nothing to give them to".into(), "add a `script` or a `command`")
            }
            (_, Some(path)) => {
                (format!("names \"{}\", which does not exist", path.display()), "paths start from the project's root")
            }
            _ => return Ok(()),
        };
        Err(Problem::new(format!("{FILE_NAME}: a runner {fault}"), hint))
    }
}

impl Settings {
    /// The position of the first runner that claims a file. None claims its own script.
    pub fn runner_of(&self, file: &Path) -> Option<usize> {
        let is_script =
            |runner: &Runner| runner.script.as_ref().is_some_and(|it| super::normalize(&self.root, it) == file);
        self.runners.iter().position(|runner| runner.files.matches(self.below_root(file)) && !is_script(runner))
    }
}
