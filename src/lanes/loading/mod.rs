//! Finding the modules that a job loads and that are not the game's own.
//!
//! `embedded` gives those that are compiled into perilune, and says which of them a script may require. `lute` adds
//! Lute's libraries to them. `job_modules` finds a spec's module and its stored snapshots, in the same way for every
//! lane.

pub mod embedded;
pub mod job_modules;
mod lute;
