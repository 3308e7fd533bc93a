//! What a system must be told before perilune starts any thread or child.
#![cfg_attr(
    any(windows, all(target_os = "linux", target_env = "gnu")),
    expect(unsafe_code, reason = "these system calls have no safe binding")
)]

pub fn prepare_process() {
    #[cfg(windows)]
    keep_streams_from_children();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    resolve_hosts_without_plugins();
}

/// Every child would inherit them besides its own, and whoever reads our output would wait for it to end.
#[cfg(windows)]
fn keep_streams_from_children() {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for stream in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: it changes only a flag, and fails if the handle is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// A static build would load the plugins that `nsswitch.conf` names, which are made for another version of glibc.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn resolve_hosts_without_plugins() {
    use std::ffi::{c_char, c_int, c_ulong};

    /// `AT_BASE`: the dynamic loader's address, if there is one.
    const LOADER: c_ulong = 7;
    unsafe extern "C" {
        safe fn getauxval(kind: c_ulong) -> c_ulong;
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    if getauxval(LOADER) == 0 {
        // SAFETY: both strings end in a zero, and no other thread is running.
        unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
    }
}
