//! The `build` setting: the project's own command, run before anything is read.

use std::io::Read;
use std::process::{Command, ExitStatus, Stdio};

use crate::config::cloud::KEY_VARIABLES;
use crate::config::{FILE_NAME, Problem, Settings};

/// What the command prints is shown only if it fails.
pub fn build(settings: &Settings) -> Result<(), Problem> {
    let Some(command) = &settings.build else { return Ok(()) };
    let message = match run(settings, command) {
        Ok((status, _)) if status.success() => return Ok(()),
        Ok((status, output)) => {
            let output = anstream::adapter::strip_str(&output).to_string();
            format!("the build command `{command}` failed ({status})\n{}", output.trim_end())
        }
        Err(error) => format!("the build command `{command}` could not start: {error}"),
    };
    Err(Problem::refusal(message, format!("correct what it reports, or the `build` setting in {FILE_NAME}")))
}

fn run(settings: &Settings, command: &str) -> std::io::Result<(ExitStatus, String)> {
    // As in npm's scripts, so that `rbxtsc` is the project's own copy.
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        [settings.root.join("node_modules").join(".bin")].into_iter().chain(std::env::split_paths(&inherited));
    let path = std::env::join_paths(folders).unwrap_or_else(|_| inherited.clone());

    let (mut reader, writer) = std::io::pipe()?;
    let mut shell = shell(command);
    for name in KEY_VARIABLES {
        shell.env_remove(name);
    }
    let mut child = shell
        .current_dir(&settings.root)
        .env("PATH", path)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    // It holds the pipe open.
    drop(shell);
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    Ok((child.wait()?, String::from_utf8_lossy(&output).into_owned()))
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{command}\""));
    shell
}

#[cfg(not(windows))]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]);
    shell
}
