//! A launch as the strings that `CreateProcessW` takes.

use std::ffi::OsStr;
use std::iter::repeat_n;
use std::os::windows::ffi::OsStrExt;

use super::Launch;

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// Each argument is quoted. Backslashes are doubled only where a quote follows them.
pub fn arguments(launch: &Launch) -> Vec<u16> {
    let program = launch.install.spell(&launch.install.program);
    let mut line = Vec::new();
    for argument in [&program].into_iter().chain(&launch.install.leading_arguments).chain(&launch.arguments) {
        line.push(QUOTE);
        let mut backslashes = 0;
        for unit in argument.encode_wide() {
            if unit == QUOTE {
                line.extend(repeat_n(BACKSLASH, backslashes + 1));
            }
            backslashes = if unit == BACKSLASH { backslashes + 1 } else { 0 };
            line.push(unit);
        }
        line.extend(repeat_n(BACKSLASH, backslashes).chain([QUOTE, b' '.into()]));
    }
    line.pop();
    line.push(0);
    line
}

pub fn environment(launch: &Launch) -> Vec<u16> {
    let entries = launch.environment.iter();
    entries.flat_map(|(name, value)| name.encode_wide().chain([b'='.into()]).chain(wide(value))).chain([0, 0]).collect()
}
