//! A child process and all that it starts in turn, which end together, even if perilune is killed.
//!
//! Custom runners, `build` commands, a spec's children and a launched Studio all run in one:
//!
//! 1. [`ProcessTree::prepare`] sets up the command.
//! 2. The caller spawns it, with the standard library or with `tokio`, and keeps the child to wait for.
//! 3. [`ProcessTree::adopt`] is given the child's id.
//! 4. [`ProcessTree::end`], or dropping the tree, ends whatever still runs.
//!
//! Ctrl-C does not reach the tree, so perilune decides when it ends. This module uses nothing else of the crate, so
//! `tools/windows-check` can build it alone.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::ProcessTree;
#[cfg(windows)]
pub use windows::ProcessTree;

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.end();
    }
}
