//! Asking git which files differ from a ref.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::config::{Problem, normalize};

/// What has been committed since this branch left `reference`, and what has not been committed yet.
pub fn changed_since(root: &Path, reference: &str) -> Result<Vec<PathBuf>, Problem> {
    let top = git(root, &["rev-parse", "--show-cdup"])
        .map_err(|cause| Problem::new(format!("--affected-since: {cause}"), "it needs git, and a repository"))?;
    let top = normalize(root, top.trim_end());
    let commit = git(&top, &["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{commit}}")]);
    let commit = commit.map_err(|_| {
        Problem::new(format!("git does not know the ref \"{reference}\""), "check its name; CI may have to fetch it")
    })?;
    // A shallow clone may lack the common ancestor. The ref itself then stands for it.
    let base = git(&top, &["merge-base", commit.trim(), "HEAD"]).unwrap_or(commit);
    let changed = ["diff", "--name-only", "--no-renames", "--no-relative", "-z", base.trim(), "--"];
    let mut paths = Vec::new();
    for args in [&changed[..], &["ls-files", "--others", "--exclude-standard", "-z"]] {
        let names = git(&top, args).map_err(|cause| Problem::new(cause, "check that `git status` works here"))?;
        paths.extend(names.split_terminator('\0').map(|name| normalize(&top, name)));
    }
    Ok(paths)
}

fn git(folder: &Path, args: &[&str]) -> Result<String, String> {
    let output = Command::new("git").args(args).current_dir(folder).output();
    let output = output.map_err(|error| format!("git could not start: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr).trim().to_owned()) }
}
