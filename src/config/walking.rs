//! Walking over a project's files.

use std::path::Path;

/// Leaves out what is hidden, and what the project's `.gitignore` files name. The user's own git settings are
/// not read, so that every machine finds the same specs.
pub fn own_files(start: &Path) -> ignore::WalkBuilder {
    let mut walker = ignore::WalkBuilder::new(start);
    walker.standard_filters(false).hidden(true).git_ignore(true).require_git(false);
    walker
}

/// What a walk could not read, and why. A link back to a folder above it is no fault, since nothing is missed.
pub fn walk_fault(error: &ignore::Error) -> Option<(&Path, &std::io::Error)> {
    match error {
        ignore::Error::WithPath { path, err } => Some((path, err.io_error()?)),
        ignore::Error::WithDepth { err, .. } => walk_fault(err),
        _ => None,
    }
}
