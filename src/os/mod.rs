//! What the standard library leaves to each operating system.

mod cores;
mod process_tree;
mod program;
mod shell;
mod start;
pub mod studio;
mod tls;

pub use cores::{core_count, spawn_on_another_core};
pub use process_tree::ProcessTree;
pub use program::{find_program, search_path};
pub use shell::in_shell;
pub use start::prepare_process;
pub use tls::tls_config;
