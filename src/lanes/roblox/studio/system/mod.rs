//! What differs between operating systems: starting Studio, and hiding it.
//!
//! Of the crate it uses only `src/os/`, so `tools/windows-check` can build it alone.

#[cfg(windows)]
mod command_line;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::path::Path;

use crate::os::studio::Install;

#[cfg(unix)]
pub use unix::Process;
#[cfg(windows)]
pub use windows::Process;

/// How to start a [`Process`]. Dropping that ends it, and every process that it started.
pub struct Launch<'a> {
    pub install: &'a Install,
    pub arguments: Vec<OsString>,
    /// All the variables that Studio sees.
    pub environment: Vec<(OsString, OsString)>,
    pub is_hidden: bool,
    /// Holds this launch's files and nothing else. No other launch has its name.
    pub folder: &'a Path,
}
