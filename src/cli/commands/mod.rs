//! One module for each command. `watch` and `workspace` are the loops behind those flags of `test`.
//!
//! A command reads its flags, calls the layers below, and gives an exit code. One that runs tests does so through
//! `run::Session`, and holds no part of the pipeline itself.

pub mod completions;
pub mod doctor;
pub mod init;
pub mod list;
pub mod mark;
pub mod merge_coverage;
pub mod play;
pub mod plugin;
pub mod repl;
pub mod run;
mod run_in_place;
pub mod test;
mod watch;
mod workspace;
