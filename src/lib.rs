//! perilune runs a Roblox project's tests in a simulated engine.
//!
//! Each module uses only those below it. `docs/architecture.md` follows a run through them.
#![deny(unsafe_code)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod cli;
#[doc(hidden)]
pub use lanes::sim::fake_roblox;
pub use vm::Allocator;

mod run;

mod coverage;

mod report;

mod lanes;

mod plan;

mod stdlib;

mod engine;

mod vm;

mod place;

mod cancellation;
mod config;
mod deep_stack;
mod embedded;
mod event;
mod hashes;
mod os;
mod syntax;
