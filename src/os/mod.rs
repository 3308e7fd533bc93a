//! What the standard library leaves to each operating system.

#[cfg(windows)]
mod job;
mod program;
mod shell;
mod start;

#[cfg(windows)]
pub use job::Job;
pub use program::{find_program, search_path};
pub use shell::in_shell;
pub use start::prepare_process;
