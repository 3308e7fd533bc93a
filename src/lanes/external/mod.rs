//! Lanes in which another program gives the verdict.
//!
//! A custom `runner` passes or fails a file by its exit code, and a `type_check` by its diagnostics. Neither can list
//! or select the tests inside a file, so each file is one test. `process` runs the program within the run's limits.

pub mod process;
pub mod runner;
pub mod type_check;
