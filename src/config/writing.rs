//! Replacing a file so that a kill or a full disk leaves the old one whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::OpenOptions;

/// Makes the file's folder. A link stays a link, and its target is replaced.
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

fn replace(path: &Path, bytes: &[u8], options: &OpenOptions) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = options.open(path)?;
    file.write_all(bytes)?;
    file.commit()
}
