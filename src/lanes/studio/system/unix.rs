//! Studio's processes on macOS and Linux. A guardian process ends them, so they end even if
//! perilune is killed.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::Launch;

const STAY_IN_BACKGROUND: [(&str, &str); 2] =
    [("QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM", "1"), ("QT_MAC_SET_RAISE_PROCESS", "0")];

pub struct Process {
    guardian: Child,
    studio: Option<Child>,
}

/// In a group of its own, Ctrl-C does not reach it. Output is discarded, since a full pipe would stall it.
fn spawn_apart(command: &mut Command, input: Stdio) -> io::Result<Child> {
    command.process_group(0).stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

fn studio_command(launch: &Launch) -> Command {
    let program = &launch.install.program;
    let application = program.ancestors().find(|path| path.extension().is_some_and(|it| it == "app"));
    let hidden = application.filter(|_| launch.is_hidden && cfg!(target_os = "macos"));
    let mut command = Command::new(hidden.map_or(program.as_os_str(), |_| "/usr/bin/open".as_ref()));
    command.env_clear().envs(launch.environment.iter().cloned());
    // Wine's own server would inherit it too, and a Studio that the user opens meanwhile needs that.
    if !launch.install.is_under_wine {
        command.env("PERILUNE_LAUNCH", launch.folder.file_name().unwrap_or_default());
    }
    if let Some(application) = hidden {
        // A new instance, hidden and in the background, which `open` waits for.
        command.envs(STAY_IN_BACKGROUND).args(["-n", "-j", "-g", "-W", "-a"]).arg(application).arg("--args");
    }
    command.args(&launch.install.leading_arguments).args(&launch.arguments);
    command
}

impl Process {
    pub fn start(launch: &Launch) -> io::Result<Self> {
        let mut guardian = Command::new("/bin/sh");
        guardian.args(["-c", include_str!("guardian.sh")]).env("FOLDER", launch.folder);
        let mut process = Self { guardian: spawn_apart(&mut guardian, Stdio::piped())?, studio: None };
        let group = process.studio.insert(spawn_apart(&mut studio_command(launch), Stdio::null())?).id();
        process.guardian.stdin.iter_mut().try_for_each(|input| writeln!(input, "{group}"))?;
        Ok(process)
    }

    pub fn has_exited(&mut self) -> bool {
        self.studio.as_mut().is_none_or(|studio| !matches!(studio.try_wait(), Ok(None)))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes its input.
        _ = self.guardian.wait();
        if let Some(studio) = &mut self.studio {
            _ = studio.kill();
            _ = studio.wait();
        }
    }
}
