//! Writing files, each with any folders that it needs.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::OpenOptions;

/// A kill or a full disk leaves the old file whole. A link stays a link, and its target is replaced.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    replace(&dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()), text.as_bytes(), &OpenOptions::new())
}

/// For a secret: only its owner can read the file, and a link is replaced rather than followed.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let options = &mut OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;

        use atomic_write_file::unix::OpenOptionsExt as _;
        options.mode(0o600).preserve_mode(false).preserve_owner(false);
    }
    replace(path, bytes, options)
}

/// Writes in place, for what the next run can make again. The path may be a pipe or a device.
pub fn write_in_place(path: &Path, text: &str) -> io::Result<()> {
    make_folder_of(path)?;
    fs::write(path, text)
}

fn make_folder_of(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn replace(path: &Path, bytes: &[u8], options: &OpenOptions) -> io::Result<()> {
    make_folder_of(path)?;
    let mut file = options.open(path)?;
    file.write_all(bytes)?;
    file.commit()
}
