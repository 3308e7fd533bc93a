//! On Windows a tree is a job object, whose members Windows ends when the last handle to it closes.
#![expect(unsafe_code, reason = "these Windows calls have no safe binding")]

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};
use std::{io, thread};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::{JobObjects as jobs, Threading as threading};

const TIME_TO_END: Duration = Duration::from_secs(10);

// The standard library keeps a child's first thread to itself, so `ResumeThread` is out of reach.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

pub struct ProcessTree(OwnedHandle);

fn check(has_succeeded: bool) -> io::Result<()> {
    if has_succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// # Safety
/// The handle must be null, or open and nobody else's.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: see above.
    check(!handle.is_null()).map(|()| unsafe { OwnedHandle::from_raw_handle(handle) })
}

impl ProcessTree {
    /// Suspended, a process can start nothing before it is in the job. In a group of its own, Ctrl-C does not reach it.
    pub const CREATION_FLAGS: u32 = threading::CREATE_SUSPENDED | threading::CREATE_NEW_PROCESS_GROUP;

    /// For a child that the standard library cannot start. It must be created with [`Self::CREATION_FLAGS`].
    pub fn empty() -> io::Result<Self> {
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (jobs::JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the job's handle is new, and `limits` has the type and size that `class` calls for.
        unsafe {
            let job = own(jobs::CreateJobObjectW(null(), null()))?;
            check(jobs::SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) != 0)?;
            Ok(Self(job))
        }
    }

    pub fn prepare(command: &mut Command) -> io::Result<Self> {
        command.creation_flags(Self::CREATION_FLAGS);
        Self::empty()
    }

    /// Lets the child run in the job, or else ends it.
    pub fn adopt(&self, child: u32) -> io::Result<()> {
        let rights = threading::PROCESS_SET_QUOTA | threading::PROCESS_SUSPEND_RESUME | threading::PROCESS_TERMINATE;
        // SAFETY: the handle is new.
        let process = unsafe { own(threading::OpenProcess(rights, 0, child))? };
        // SAFETY: the handle is open.
        self.resume_inside(&process)
            .inspect_err(|_| _ = unsafe { threading::TerminateProcess(process.as_raw_handle(), 1) })
    }

    fn resume_inside(&self, process: &OwnedHandle) -> io::Result<()> {
        // SAFETY: both handles are open.
        unsafe {
            check(jobs::AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) != 0)?;
            match NtResumeProcess(process.as_raw_handle()) {
                0.. => Ok(()),
                status => Err(io::Error::other(format!("it could not be resumed (status {status:#x})"))),
            }
        }
    }

    pub fn is_running(&self) -> bool {
        let mut counts = jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (jobs::JobObjectBasicAccountingInformation, size_of_val(&counts) as u32);
        // SAFETY: the handle is open, and `counts` has the type and size that `class` calls for.
        unsafe {
            jobs::QueryInformationJobObject(self.0.as_raw_handle(), class, (&raw mut counts).cast(), size, null_mut())
        };
        counts.ActiveProcesses > 0
    }

    /// Waits for its members too, since their files cannot be removed until they are gone.
    pub fn end(&self) {
        // SAFETY: the handle is open.
        unsafe { jobs::TerminateJobObject(self.0.as_raw_handle(), 1) };
        let began = Instant::now();
        while self.is_running() && began.elapsed() < TIME_TO_END {
            thread::sleep(Duration::from_millis(2));
        }
    }
}
