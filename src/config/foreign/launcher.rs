//! The table at the top of LuneTest's launcher.

use super::Stakes::{Comfort, Verdict};
use super::{Reader, Translation, id, leaves, luau_table};
use crate::config::{FILE_NAME, Problem};
use crate::syntax::Code;

/// In the order that Lune looks for them.
pub const LAUNCHERS: [&str; 2] = ["lune/test.luau", ".lune/test.luau"];

/// The index of the first token of its config's value.
fn config_start(code: &Code) -> Option<usize> {
    let declaration = code.find("local").find(|&index| code.text(index + 1) == "config")?;
    code.find("=").find(|&index| index > declaration).map(|sign| sign + 1)
}

/// The launcher signs itself with its name, which may be only in the comment at its top.
pub fn is_lunetests(text: &str) -> bool {
    text.to_lowercase().contains("lunetest") && config_start(&Code::new(text)).is_some()
}

/// The index of the token at which a later line assigns to a part of the config.
fn later_change(code: &Code) -> Option<usize> {
    code.find("config").find(|&index| {
        let mut next = index + 1;
        loop {
            next = match code.text(next) {
                "." => next + 2,
                "[" => code.closer(next).unwrap_or(next) + 1,
                _ => break,
            };
        }
        let begins_line = index > 0 && code.tokens[index - 1].span.end.line < code.tokens[index].span.start.line;
        begins_line && next > index + 1 && matches!(code.text(next), "=" | "+=" | "-=" | "*=" | "/=" | "..=")
    })
}

pub fn translate(reader: &Reader, into: &mut Translation) -> Result<(), Problem> {
    // Another tool's script is no concern of ours, however it is encoded.
    let is_it = |name: &&str| {
        let bytes = std::fs::read(reader.root.join(name)).unwrap_or_default();
        is_lunetests(&encoding_rs::UTF_8.decode(&bytes).0)
    };
    let Some(name) = LAUNCHERS.into_iter().find(is_it) else { return Ok(()) };
    let text = reader.text(&reader.root.join(name))?;
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
    let code = Code::new(&text);
    let start = config_start(&code).unwrap_or_default();
    let config = later_change(&code).map_or_else(|| luau_table::read(&code, start), Err).map_err(|index| {
        let offset = code.tokens.get(index).map_or(text.len(), |token| token.start);
        let hint = format!("the launcher is read, and never run: write the value out, or write a {FILE_NAME}");
        Problem::at(name, &text, Some(offset), "this part of the config is computed", hint)
    })?;

    into.begin(name.into());
    for (key, value) in leaves("", &config, &["remotes"]) {
        match &*key {
            // An empty table.
            "" | "remotes" | "cloud" if value.as_array().is_some_and(Vec::is_empty) => {}
            "project" => into.set(&key, "rojo-project", value, Verdict)?,
            "unit" => into.set(&key, "unit-folder", value, Verdict)?,
            "e2e" => into.set(&key, "e2e-folder", value, Verdict)?,
            "remotes" => into.set(&key, "remotes", value, Verdict)?,
            "testTimeout" => into.set(&key, "test-timeout", value, Verdict)?,
            "fallback" if *value == true => {}
            "fallback" => into.set(&key, "fallback", value, Verdict)?,
            "timeout" => into.set(&key, "studio.file-timeout", value, Comfort)?,
            "startTimeout" => into.set(&key, "studio.boot-timeout", value, Comfort)?,
            "cloud.universeId" => into.set(&key, "cloud.universe-id", &id(value), Comfort)?,
            "cloud.placeId" => into.set(&key, "cloud.place-id", &id(value), Comfort)?,
            _ => into.decline(&key, Comfort)?,
        }
    }
    Ok(())
}
