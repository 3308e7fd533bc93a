//! Studio's processes on Windows: on a private desktop, which the standard library cannot ask for,
//! and in a job that Windows ends if perilune dies.
#![expect(unsafe_code, reason = "these Windows calls have no safe binding")]

use std::ffi::c_void;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};
use std::{io, thread};

use windows_sys::Win32::Foundation::{GENERIC_ALL, WAIT_TIMEOUT};
use windows_sys::Win32::System::StationsAndDesktops::{CloseDesktop, CreateDesktopW, HDESK};
use windows_sys::Win32::System::{JobObjects as jobs, Threading as threading};

use super::Launch;
use super::command_line::{self, wide};

const TIME_TO_END: Duration = Duration::from_secs(10);

struct Desktop(HDESK);

impl Drop for Desktop {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and only this value has it.
        unsafe { CloseDesktop(self.0) };
    }
}

pub struct Process {
    job: OwnedHandle,
    studio: OwnedHandle,
    _desktop: Option<Desktop>,
}

fn check(has_succeeded: bool) -> io::Result<()> {
    if has_succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn created(handle: *mut c_void) -> io::Result<*mut c_void> {
    check(!handle.is_null()).map(|()| handle)
}

fn new_job() -> io::Result<OwnedHandle> {
    let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (class, size) = (jobs::JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the handle is new, and `limits` has the type and size that `class` calls for.
    unsafe {
        let job = OwnedHandle::from_raw_handle(created(jobs::CreateJobObjectW(null(), null()))?);
        check(jobs::SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) != 0)?;
        Ok(job)
    }
}

fn new_desktop(name: &[u16]) -> io::Result<Desktop> {
    // SAFETY: `name` ends in a zero.
    created(unsafe { CreateDesktopW(name.as_ptr(), null(), null(), 0, GENERIC_ALL, null()) }).map(Desktop)
}

impl Process {
    pub fn start(launch: &Launch) -> io::Result<Self> {
        let mut name = wide(launch.folder.file_name().unwrap_or_default());
        let (job, desktop) = (new_job()?, launch.is_hidden.then(|| new_desktop(&name)).transpose()?);
        let startup = threading::STARTUPINFOW {
            cb: size_of::<threading::STARTUPINFOW>() as u32,
            lpDesktop: if desktop.is_some() { name.as_mut_ptr() } else { null_mut() },
            ..Default::default()
        };
        let (mut line, environment) = (command_line::arguments(launch), command_line::environment(launch));
        // Suspended, it can start nothing before it is in the job. Detached, it has none of our console.
        let flags = threading::CREATE_SUSPENDED | threading::DETACHED_PROCESS | threading::CREATE_UNICODE_ENVIRONMENT;
        let mut started = threading::PROCESS_INFORMATION::default();
        // SAFETY: every string ends in a zero and outlives the call, and the two handles are new.
        unsafe {
            let (line, variables) = (line.as_mut_ptr(), environment.as_ptr().cast());
            let none = null();
            check(
                threading::CreateProcessW(
                    none,
                    line,
                    null(),
                    null(),
                    0,
                    flags,
                    variables,
                    none,
                    &startup,
                    &mut started,
                ) != 0,
            )?;
            let [studio, thread] = [started.hProcess, started.hThread].map(|it| OwnedHandle::from_raw_handle(it));
            check(jobs::AssignProcessToJobObject(job.as_raw_handle(), studio.as_raw_handle()) != 0)
                .inspect_err(|_| _ = threading::TerminateProcess(studio.as_raw_handle(), 1))?;
            check(threading::ResumeThread(thread.as_raw_handle()) != u32::MAX)?;
            Ok(Self { job, studio, _desktop: desktop })
        }
    }

    /// A Studio that has updated itself hands over to another process, so those of the job count too.
    pub fn has_exited(&mut self) -> bool {
        let mut counts = jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (jobs::JobObjectBasicAccountingInformation, size_of_val(&counts) as u32);
        // SAFETY: both handles are open, and `counts` has the type and size that `class` calls for.
        unsafe {
            jobs::QueryInformationJobObject(
                self.job.as_raw_handle(),
                class,
                (&raw mut counts).cast(),
                size,
                null_mut(),
            );
            counts.ActiveProcesses == 0
                && threading::WaitForSingleObject(self.studio.as_raw_handle(), 0) != WAIT_TIMEOUT
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { jobs::TerminateJobObject(self.job.as_raw_handle(), 1) };
        // Their files cannot be removed until they are gone.
        let began = Instant::now();
        while !self.has_exited() && began.elapsed() < TIME_TO_END {
            thread::sleep(Duration::from_millis(10));
        }
    }
}
