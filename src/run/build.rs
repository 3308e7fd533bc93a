//! The `build` setting: the project's own command, run before anything is read.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::cancellation::Cancellation;
use crate::config::{FILE_NAME, Problem, Settings};
use crate::lanes::external::process;
use crate::os::in_shell;

const SHELL: &str = if cfg!(windows) { "cmd" } else { "sh" };
const MAX_OUTPUT: usize = 1 << 20;

/// What the command prints is shown only if it fails. If it outlasts the run's time, which began
/// at `limited_since`, the run is cancelled.
pub fn build(settings: &Settings, limited_since: Instant, cancellation: &Cancellation) -> Result<(), Problem> {
    let Some(command) = &settings.build else { return Ok(()) };
    let limit = settings.run_timeout.map_or(Duration::MAX, |limit| limit.0);
    let left = limit.saturating_sub(limited_since.elapsed());
    let (fault, output) = match process::execute(in_project(settings, command), left, MAX_OUTPUT, cancellation) {
        Ok((Some(status), _)) if status.success() => return Ok(()),
        Ok((Some(status), output)) => (format!("failed ({status})"), output),
        Ok((None, output)) if cancellation.is_requested() => ("was cancelled".into(), output),
        Ok((None, output)) => {
            cancellation.request();
            (format!("was running when the run reached its time limit of {} seconds", limit.as_secs_f64()), output)
        }
        Err(error) => (format!("could not start: {error}"), Vec::new()),
    };
    let output = anstream::adapter::strip_str(&String::from_utf8_lossy(&output)).to_string();
    let message = format!("the build command `{command}` {fault}\n{output}");
    Err(Problem::refusal(message.trim_end(), format!("correct what it reports, or the `build` setting in {FILE_NAME}")))
}

fn in_project(settings: &Settings, command: &str) -> Command {
    // As in npm's scripts, so that `rbxtsc` is the project's own copy.
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        [settings.root.join("node_modules").join(".bin")].into_iter().chain(std::env::split_paths(&inherited));
    let path = std::env::join_paths(folders).unwrap_or_else(|_| inherited.clone());
    let mut shell = in_shell(SHELL.as_ref(), command.as_ref());
    shell.current_dir(&settings.root).env("PATH", path);
    shell
}
