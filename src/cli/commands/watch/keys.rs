//! The keys of watch mode, read on a thread of their own.

use std::io::{IsTerminal, Write};

use console::{Key, Term};

pub const LEGEND: &str = "a all · f failures · t filter by name · p filter by path · u update snapshots · e use the engine · Enter again · q quit";

pub enum Command {
    All,
    Failures,
    FilterNames(String),
    FilterPaths(String),
    UpdateSnapshots,
    UseEngine,
    Again,
    Quit,
}

/// Says whether there is a terminal to read from.
pub fn listen(send: impl Fn(Command) + Send + 'static) -> bool {
    let terminal = [Term::stdout(), Term::stderr()].into_iter().find(Term::is_term);
    let Some(terminal) = terminal.filter(|_| std::io::stdin().is_terminal()) else { return false };
    std::thread::spawn(move || {
        // The terminal is in raw mode during a read, so no read may be under way when the process ends.
        loop {
            let command = match terminal.read_key_raw() {
                Ok(Key::Char('a')) => Some(Command::All),
                Ok(Key::Char('f')) => Some(Command::Failures),
                Ok(Key::Char('u')) => Some(Command::UpdateSnapshots),
                Ok(Key::Char('e')) => Some(Command::UseEngine),
                Ok(Key::Char('t')) => ask(&terminal, "name").map(Command::FilterNames),
                Ok(Key::Char('p')) => ask(&terminal, "path").map(Command::FilterPaths),
                Ok(Key::Enter) => Some(Command::Again),
                Ok(Key::Char('q' | '\u{4}') | Key::CtrlC) | Err(_) => return send(Command::Quit),
                Ok(_) => None,
            };
            if let Some(command) = command {
                send(command);
            }
        }
    });
    true
}

/// Escape and Ctrl-C give nothing.
fn ask(mut terminal: &Term, subject: &str) -> Option<String> {
    let mut text = String::new();
    loop {
        _ = terminal.clear_line();
        _ = write!(terminal, "{subject} pattern: {text}");
        match terminal.read_key_raw() {
            Ok(Key::Char(letter)) if !letter.is_control() => text.push(letter),
            Ok(Key::Backspace) => _ = text.pop(),
            Ok(Key::Enter) => return writeln!(terminal).ok().map(|()| text),
            Ok(Key::Escape | Key::CtrlC) | Err(_) => return terminal.clear_line().ok().and(None),
            Ok(_) => {}
        }
    }
}
