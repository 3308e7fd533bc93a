//! What the standard library leaves to each operating system.

mod cores;
#[cfg(windows)]
mod job;
mod program;
mod shell;
mod start;
pub mod studio;
mod tls;

pub use cores::{core_count, spawn_on_another_core};
#[cfg(windows)]
pub use job::Job;
pub use program::{find_program, search_path};
pub use shell::in_shell;
pub use start::prepare_process;
pub use tls::tls_config;
