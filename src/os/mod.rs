//! What the standard library leaves to each operating system.
//!
//! The rest of the crate calls these in the same way on every system. `process_tree` ends a child with all that it
//! started, and `studio` finds Roblox Studio and who is signed in to it. `program` and `shell` start other programs,
//! `tls` says which servers to trust, and `cores` and `start` prepare the process itself.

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
