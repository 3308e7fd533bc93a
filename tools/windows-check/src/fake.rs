//! A Studio that starts a child, says what it was given, and holds a lock for as long as it lives.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, ptr, thread};

use windows_sys::Win32::System::StationsAndDesktops::{GetThreadDesktop, GetUserObjectInformationW, UOI_NAME};
use windows_sys::Win32::System::Threading::GetCurrentThreadId;

pub const LIFETIME: Duration = Duration::from_secs(300);

pub struct Report {
    pub desktop: String,
    pub given: String,
}

fn desktop() -> String {
    let mut name = [0u16; 256];
    // SAFETY: the length given is the buffer's, in bytes.
    unsafe {
        let desktop = GetThreadDesktop(GetCurrentThreadId());
        GetUserObjectInformationW(desktop, UOI_NAME, name.as_mut_ptr().cast(), 512, ptr::null_mut());
    }
    String::from_utf16_lossy(&name).trim_end_matches('\0').to_owned()
}

pub fn play(role: &str, folder: &Path, arguments: &[String]) {
    let lock = File::create(folder.join(role).with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let (draft, variable) = (folder.join(role).with_extension("draft"), env::var("GIVEN").unwrap_or_default());
    fs::write(&draft, format!("{}\n{folder:?} {arguments:?} {variable}", desktop())).unwrap();
    fs::rename(draft, folder.join(role)).unwrap();
    if role == "studio" {
        Command::new(env::current_exe().unwrap()).arg("child").arg(folder).status().unwrap();
    }
    thread::sleep(LIFETIME);
}

pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < LIFETIME / 3, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

pub fn report(folder: &Path, role: &str) -> Report {
    wait_until("the fake has started", || folder.join(role).exists());
    let text = fs::read_to_string(folder.join(role)).unwrap();
    let (desktop, given) = text.split_once('\n').unwrap();
    Report { desktop: desktop.into(), given: given.into() }
}

pub fn is_running(folder: &Path, role: &str) -> bool {
    File::open(folder.join(role).with_extension("lock")).unwrap().try_lock().is_err()
}
