//! `.perilune/`, where runs keep what they remember.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{fs, path::Path};

use super::Settings;

const FOLDER: &str = ".perilune";

impl Settings {
    /// Makes the folder, which ignores itself in git.
    pub fn state_path(&self, name: impl AsRef<Path>) -> io::Result<PathBuf> {
        let folder = self.root.join(FOLDER);
        fs::create_dir_all(&folder)?;
        if !folder.join(".gitignore").exists() {
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        Ok(folder.join(name))
    }

    pub fn read_state(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.root.join(FOLDER).join(name)).ok()
    }

    /// Another run sees all of it or none.
    pub fn write_state(&self, name: &str, text: &str) -> io::Result<()> {
        let mut file = atomic_write_file::AtomicWriteFile::open(self.state_path(name)?)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    }
}
