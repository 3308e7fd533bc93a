//! A process, and those that it starts. Dropping it ends them.

use std::io;
use std::process::{Child, Command};

pub struct Family {
    pub child: Child,
    /// Leads their process group, and ends it when its input closes, which perilune also does by dying.
    #[cfg(unix)]
    guardian: Child,
    #[cfg(windows)]
    job: crate::os::Job,
}

#[cfg(unix)]
impl Family {
    /// Takes the command, so that the ends of pipes in it are closed here.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut guardian = Command::new("/bin/sh");
        guardian.args(["-c", "read -r _; kill -s KILL 0"]).env_clear().process_group(0);
        let mut guardian = guardian.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let child = command.process_group(guardian.id() as i32).spawn().inspect_err(|_| _ = guardian.wait())?;
        Ok(Self { child, guardian })
    }

    fn end_descendants(&mut self) {
        // Waiting closes its input.
        _ = self.guardian.wait();
    }
}

#[cfg(windows)]
impl Family {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        use std::os::windows::process::CommandExt;

        use crate::os::Job;

        let child = command.creation_flags(Job::CREATION_FLAGS).spawn()?;
        Ok(Self { job: Job::adopt(child.id())?, child })
    }

    fn end_descendants(&mut self) {
        self.job.kill();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end_descendants();
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
