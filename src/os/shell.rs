//! Giving a line to a shell.

use std::ffi::OsStr;
use std::process::Command;

pub fn in_shell(shell: &OsStr, line: &OsStr) -> Command {
    let mut command = Command::new(shell);
    // It takes no `-c`, and does not undo the quoting that other programs do.
    #[cfg(windows)]
    if std::path::Path::new(shell).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("cmd")) {
        let quoted = ["\"".as_ref(), line, "\"".as_ref()].join(OsStr::new(""));
        std::os::windows::process::CommandExt::raw_arg(command.args(["/d", "/s", "/c"]), quoted);
        return command;
    }
    command.arg("-c").arg(line);
    command
}
