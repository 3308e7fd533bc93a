//! Groups of flags that commands share.
//!
//! A group only translates: it lays its flags over the project's settings, or turns them into a part of a
//! `run::Request`. The comment on each field is that flag's line in `--help`.

pub mod coverage;
pub mod engine;
pub mod game;
pub mod jest;
pub mod policies;
pub mod reporting;
pub mod selection;
pub mod test;
pub mod workspace;
