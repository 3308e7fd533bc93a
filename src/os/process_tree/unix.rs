//! On Unix a tree is a process group, with a **guardian**: a shell that ends the group once its input closes.
//! perilune holds the other end of that pipe, so the system closes it however perilune dies.
//!
//! The guardian starts first and leads the group, so the child is never unguarded. It is replaced by one outside the
//! group where it would be in the way: to ask whether the group is empty, or to clean up after the group has ended.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, io};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

pub struct ProcessTree {
    group: Pid,
    /// None once the tree has ended. From then on, its id may be another group's.
    guardian: Mutex<Option<Child>>,
}

/// With no `group`, it guards its own.
fn start_guardian(group: Option<Pid>, folder: Option<&Path>) -> io::Result<Child> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", include_str!("guardian.sh")]).process_group(0);
    shell.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    shell.envs(group.map(|group| ("GROUP", group.as_raw_pid().to_string()))).envs(folder.map(|it| ("FOLDER", it)));
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// Ends a guardian without setting it off.
fn dismiss(guardian: &mut Child) {
    _ = guardian.kill();
    _ = guardian.wait();
}

impl ProcessTree {
    pub fn prepare(command: &mut Command) -> io::Result<Self> {
        let guardian = start_guardian(None, None)?;
        let group = Pid::from_child(&guardian);
        command.process_group(group.as_raw_pid());
        Ok(Self { group, guardian: Mutex::new(Some(guardian)) })
    }

    /// The child has joined the group by itself.
    pub fn adopt(&self, _child: u32) -> io::Result<()> {
        Ok(())
    }

    /// For a Studio that has been adopted. Its processes that leave the group will be ended too, and then `folder`
    /// removed. `guardian.sh` says how it knows them.
    pub fn clean_up_after_studio(&self, folder: &Path) -> io::Result<()> {
        let outside = start_guardian(Some(self.group), Some(folder))?;
        if let Some(mut leader) = self.guardian().replace(outside) {
            dismiss(&mut leader);
        }
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        let mut slot = self.guardian();
        let Some(guardian) = &mut *slot else { return false };
        let was_in_group = self.is_led_by(guardian);
        if was_in_group {
            dismiss(guardian);
        }
        if test_kill_process_group(self.group).is_err() {
            dismiss(guardian);
            *slot = None;
            return false;
        }
        // If no shell can be started, `end` still works.
        if was_in_group && let Ok(outside) = start_guardian(Some(self.group), None) {
            *guardian = outside;
        }
        true
    }

    pub fn end(&self) {
        let Some(mut guardian) = self.guardian().take() else { return };
        // A member may have stopped or killed a guardian that shares its group.
        if self.is_led_by(&guardian) {
            _ = kill_process_group(self.group, Signal::KILL);
        }
        // Waiting closes its input.
        _ = guardian.wait();
    }

    fn is_led_by(&self, guardian: &Child) -> bool {
        Pid::from_child(guardian) == self.group
    }

    fn guardian(&self) -> MutexGuard<'_, Option<Child>> {
        self.guardian.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
