//! A spec's child, and all that it starts in turn.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::process::Command;

#[cfg(windows)]
use crate::os::Job as Members;
use crate::stdlib::io::Resource;
#[cfg(unix)]
use unix::Members;

/// Windows counts a process, and the console host that it was given, for a moment after it has exited.
const TIME_TO_LEAVE: Duration = Duration::from_millis(if cfg!(windows) { 250 } else { 0 });

/// Dropping it kills its members.
pub struct Group {
    members: Members,
    /// From then on its id may be another group's.
    has_emptied: AtomicBool,
}

impl Group {
    pub fn lead(command: &mut Command) {
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(Members::CREATION_FLAGS);
    }

    pub fn of(leader: u32) -> io::Result<Self> {
        Ok(Self { members: Members::adopt(leader)?, has_emptied: AtomicBool::new(false) })
    }

    /// For when the leader has exited.
    pub async fn has_survivors(&self) -> bool {
        let began = Instant::now();
        while self.is_open() && began.elapsed() < TIME_TO_LEAVE {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        self.is_open()
    }
}

impl Resource for Group {
    fn is_open(&self) -> bool {
        let is_open = !self.has_emptied.load(Ordering::Relaxed) && self.members.has_members();
        self.has_emptied.store(!is_open, Ordering::Relaxed);
        is_open
    }

    fn end(&self) {
        if self.is_open() {
            self.members.kill();
            self.has_emptied.store(true, Ordering::Relaxed);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

#[cfg(unix)]
mod unix {
    use std::io;

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    pub struct Members(Pid);

    impl Members {
        pub fn adopt(leader: u32) -> io::Result<Self> {
            Pid::from_raw(leader as i32).map(Self).ok_or(io::ErrorKind::NotFound.into())
        }

        pub fn has_members(&self) -> bool {
            test_kill_process_group(self.0).is_ok()
        }

        pub fn kill(&self) {
            _ = kill_process_group(self.0, Signal::KILL);
        }
    }
}
