//! A Windows process and all that it starts, which Windows ends even if perilune is killed.
//!
//! It uses nothing of the crate, so `tools/windows-check` can build it alone.
#![expect(unsafe_code, reason = "these Windows calls have no safe binding")]

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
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

/// Dropping it ends its members.
pub struct Job(OwnedHandle);

fn check(has_succeeded: bool) -> io::Result<()> {
    if has_succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// # Safety
/// The handle must be null, or open and nobody else's.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: see above.
    check(!handle.is_null()).map(|()| unsafe { OwnedHandle::from_raw_handle(handle) })
}

impl Job {
    /// Suspended, a process can start nothing before it is in the job. In a group of its own, Ctrl-C does not reach it.
    pub const CREATION_FLAGS: u32 = threading::CREATE_SUSPENDED | threading::CREATE_NEW_PROCESS_GROUP;

    /// Lets a process that was created with [`Self::CREATION_FLAGS`] run in a new job, or else ends it.
    pub fn adopt(id: u32) -> io::Result<Self> {
        let rights = threading::PROCESS_SET_QUOTA | threading::PROCESS_SUSPEND_RESUME | threading::PROCESS_TERMINATE;
        // SAFETY: the handle is new.
        let process = unsafe { own(threading::OpenProcess(rights, 0, id))? };
        // SAFETY: the handle is open.
        Self::around(&process).inspect_err(|_| _ = unsafe { threading::TerminateProcess(process.as_raw_handle(), 1) })
    }

    fn around(process: &OwnedHandle) -> io::Result<Self> {
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (jobs::JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the job's handle is new, the other is open, and `limits` has the type and size that `class` calls for.
        unsafe {
            let job = own(jobs::CreateJobObjectW(null(), null()))?;
            check(jobs::SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) != 0)?;
            check(jobs::AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()) != 0)?;
            match NtResumeProcess(process.as_raw_handle()) {
                0.. => Ok(Self(job)),
                status => Err(io::Error::other(format!("it could not be resumed (status {status:#x})"))),
            }
        }
    }

    pub fn has_members(&self) -> bool {
        let mut counts = jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (jobs::JobObjectBasicAccountingInformation, size_of_val(&counts) as u32);
        // SAFETY: the handle is open, and `counts` has the type and size that `class` calls for.
        unsafe {
            jobs::QueryInformationJobObject(self.0.as_raw_handle(), class, (&raw mut counts).cast(), size, null_mut())
        };
        counts.ActiveProcesses > 0
    }

    /// Waits for them too, since their files cannot be removed until they are gone.
    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { jobs::TerminateJobObject(self.0.as_raw_handle(), 1) };
        let began = Instant::now();
        while self.has_members() && began.elapsed() < TIME_TO_END {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.kill();
    }
}
