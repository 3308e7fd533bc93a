//! Starting Studio on Windows. It is hidden on a private desktop, which the standard library cannot ask for.
#![expect(unsafe_code, reason = "these Windows calls have no safe binding")]

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::GENERIC_ALL;
use windows_sys::Win32::System::StationsAndDesktops::{CloseDesktop, CreateDesktopW, HDESK};
use windows_sys::Win32::System::Threading as threading;

use super::Launch;
use super::command_line::{self, wide};
use crate::os::ProcessTree;

struct Desktop(HDESK);

impl Drop for Desktop {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and only this value has it.
        unsafe { CloseDesktop(self.0) };
    }
}

pub struct Process {
    tree: ProcessTree,
    _desktop: Option<Desktop>,
}

fn new_desktop(name: &[u16]) -> io::Result<Desktop> {
    // SAFETY: `name` ends in a zero.
    let desktop = unsafe { CreateDesktopW(name.as_ptr(), null(), null(), 0, GENERIC_ALL, null()) };
    if desktop.is_null() { Err(io::Error::last_os_error()) } else { Ok(Desktop(desktop)) }
}

impl Process {
    pub fn start(launch: &Launch) -> io::Result<Self> {
        let mut name = wide(launch.folder.file_name().unwrap_or_default());
        let desktop = launch.is_hidden.then(|| new_desktop(&name)).transpose()?;
        let startup = threading::STARTUPINFOW {
            cb: size_of::<threading::STARTUPINFOW>() as u32,
            lpDesktop: if desktop.is_some() { name.as_mut_ptr() } else { null_mut() },
            ..Default::default()
        };
        let (mut line, environment) = (command_line::arguments(launch), command_line::environment(launch));
        // Detached, it has none of our console.
        let flags = ProcessTree::CREATION_FLAGS | threading::DETACHED_PROCESS | threading::CREATE_UNICODE_ENVIRONMENT;
        let tree = ProcessTree::empty()?;
        let mut started = threading::PROCESS_INFORMATION::default();
        // SAFETY: every string ends in a zero and outlives the call, and the two handles are new.
        let _handles = unsafe {
            let (line, given, none) = (line.as_mut_ptr(), environment.as_ptr().cast(), null());
            if threading::CreateProcessW(none, line, null(), null(), 0, flags, given, none, &startup, &mut started) == 0
            {
                return Err(io::Error::last_os_error());
            }
            [started.hProcess, started.hThread].map(|it| OwnedHandle::from_raw_handle(it))
        };
        tree.adopt(started.dwProcessId)?;
        Ok(Self { tree, _desktop: desktop })
    }

    /// A Studio that has updated itself hands over to another process, so all those of the tree count.
    pub fn has_exited(&mut self) -> bool {
        !self.tree.is_running()
    }
}
