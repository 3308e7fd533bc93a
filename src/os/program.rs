//! Finding a program by its name.

use std::env;
use std::path::{Path, PathBuf};

/// On Windows npm installs each tool as a `.cmd` file, which `Command` does not look for.
const SUFFIXES: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };

pub fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

pub fn find_program(name: &str, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Option<PathBuf> {
    let file_in = |folder: &Path| {
        SUFFIXES.iter().map(|suffix| folder.join(format!("{name}{suffix}"))).find(|file| file.is_file())
    };
    folders.into_iter().find_map(|folder| file_in(folder.as_ref()))
}
