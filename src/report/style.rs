//! Colour, and keeping a test's own text from acting on the terminal.

use std::fmt::{self, Display, Write};

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};

use crate::event::{Outcome, decode};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const NOTE: Style = AnsiColor::Cyan.on_default();
pub const DIM: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();

pub struct Painted<T>(pub Style, pub T);

impl<T: Display> Display for Painted<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{0}{1}{0:#}", self.0, self.1)
    }
}

/// What a report's last line begins with.
pub fn outcome_word(outcome: Outcome) -> (Style, &'static str) {
    match outcome {
        Outcome::Passed => (GOOD, "PASS"),
        Outcome::Failed | Outcome::Crashed => (BAD, "FAILED"),
        Outcome::Incomplete { .. } | Outcome::Cancelled | Outcome::LaneBroke => (CAUTION, "INCOMPLETE"),
        Outcome::Refused => (BAD, "REFUSED"),
    }
}

/// `FORCE_COLOR` decides if it is set. Otherwise colour follows `NO_COLOR` and the terminal.
pub fn color_choice() -> ColorChoice {
    match std::env::var("FORCE_COLOR").as_deref() {
        Ok("0" | "false") => ColorChoice::Never,
        Ok("") | Err(_) => ColorChoice::Auto,
        Ok(_) => ColorChoice::Always,
    }
}

/// Control characters, other than line breaks and tabs, and bytes that are not UTF-8 become `\xNN`.
pub fn plain_text(text: impl AsRef<[u8]>) -> String {
    let mut plain = String::new();
    for character in decode(text).chars() {
        match character {
            '\n' | '\t' => plain.push(character),
            _ if character.is_control() => _ = write!(plain, "\\x{:02X}", u32::from(character)),
            _ => plain.push(character),
        }
    }
    without_commands(plain)
}

/// CI systems obey a line of their log that begins with `::`, or that holds `##[`, `##vso[` or `##teamcity[`.
fn without_commands(text: String) -> String {
    if !text.contains("::") && !text.contains("##") {
        return text;
    }
    let lines = text.split_inclusive('\n').map(|line| match line.trim_start().starts_with("::") {
        true => line.replacen(':', "\\x3A", 1),
        false => line.to_owned(),
    });
    let escape = |text: String, name| text.replace(&format!("##{name}["), &format!("#\\x23{name}["));
    ["", "vso", "teamcity"].into_iter().fold(lines.collect(), escape)
}

/// As [`plain_text`], for a name that must stay on its line.
pub fn plain_line(text: &str) -> String {
    plain_text(text).replace('\n', "\\x0A")
}
