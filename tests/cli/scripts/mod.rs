//! `perilune run`, and the libraries that scripts and specs use.

mod bytecode;
mod game_code;
mod host;
mod libraries;
mod specs;

use crate::support::{Project, Run};

/// Runs `main.luau`, whose source this is.
fn run(source: &str) -> Run {
    Project::empty().file("main.luau", source).run_in("", &["run", "main.luau"])
}
