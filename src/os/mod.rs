//! What the standard library leaves to each operating system.

#[cfg(windows)]
mod job;
mod program;
mod start;

#[cfg(windows)]
pub use job::Job;
pub use program::{find_program, search_path};
pub use start::prepare_process;
