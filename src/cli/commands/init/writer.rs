//! Writing `init`'s files, and talking to its user.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use include_dir::Dir;

use crate::config::{Problem, normalize, relative, write_whole};
use crate::report::files::real_path;
use crate::report::plain_text;

pub struct Writer<'a> {
    pub root: &'a Path,
    /// Whether a file that exists is written over.
    pub replaces: bool,
}

pub fn unwritable(file: &Path, error: &io::Error) -> Problem {
    Problem::new(format!("{}: {error}", file.display()), "check that its folder can be written to")
}

impl Writer<'_> {
    pub fn say(&self, line: &str) {
        _ = writeln!(anstream::stdout(), "{}", plain_text(line));
    }

    pub fn write(&self, path: impl AsRef<Path>, text: &str) -> Result<(), Problem> {
        self.create(path.as_ref(), |file| write_whole(file, text))
    }

    pub fn write_folder(&self, path: &str, files: &Dir) -> Result<(), Problem> {
        self.create(path.as_ref(), |folder| std::fs::create_dir_all(folder).and_then(|()| files.extract(folder)))
    }

    fn create(&self, path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Problem> {
        let file = normalize(self.root, path);
        // What a link leads to is some other file of the user's, which not even `--force` replaces.
        let is_linked = real_path(&file) != real_path(self.root).join(relative(self.root, &file));
        let is_kept = (!self.replaces || is_linked) && file.symlink_metadata().is_ok();
        if !is_kept {
            write(&file).map_err(|error| unwritable(&file, &error))?;
        }
        self.say(&format!("{} {}", if is_kept { "kept" } else { "wrote" }, relative(self.root, &file)));
        Ok(())
    }

    /// Asks at a terminal. Elsewhere the answer is no, and the flag is named.
    pub fn offers(&self, what: &str, flag: &str) -> bool {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            self.say(&format!("`perilune init {flag}` adds {what}"));
            return false;
        }
        let mut answer = String::new();
        let asked = write!(io::stdout(), "Add {what}? [y/N] ").and_then(|()| io::stdout().flush());
        asked.and_then(|()| io::stdin().read_line(&mut answer)).is_ok() && answer.trim_start().starts_with(['y', 'Y'])
    }
}
