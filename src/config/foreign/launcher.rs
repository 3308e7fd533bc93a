//! The table at the top of LuneTest's launcher.

use std::path::Path;

use super::Stakes::{Comfort, Verdict};
use super::{Translation, id, leaves, luau_table};
use crate::config::{FILE_NAME, Problem, read_text};

/// In the order that Lune looks for them.
pub const LAUNCHERS: [&str; 2] = ["lune/test.luau", ".lune/test.luau"];

/// Where the declaration of its config begins, if this is LuneTest's launcher.
fn config_offset(text: &str) -> Option<usize> {
    let mut starts = text.match_indices("local config").map(|(offset, _)| offset);
    starts
        .find(|&offset| offset == 0 || text[..offset].ends_with('\n'))
        .filter(|_| text.to_lowercase().contains("lunetest"))
}

pub fn is_lunetests(text: &str) -> bool {
    config_offset(text).is_some()
}

pub fn translate(root: &Path, into: &mut Translation) -> Result<(), Problem> {
    let texts = LAUNCHERS.into_iter().filter_map(|name| Some((name, read_text(&root.join(name)).ok()?)));
    let mut launchers = texts.filter_map(|(name, text)| Some((name, config_offset(&text)?, text)));
    let Some((name, start, text)) = launchers.next() else { return Ok(()) };
    let start = start + text[start..].find('=').map_or(0, |offset| offset + 1);
    let config = luau_table::read(&text, start).map_err(|offset| {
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
            "timeout" => into.set(&key, "studio.run-timeout", value, Comfort)?,
            "startTimeout" => into.set(&key, "studio.boot-timeout", value, Comfort)?,
            "cloud.universeId" => into.set(&key, "cloud.universe-id", &id(value), Comfort)?,
            "cloud.placeId" => into.set(&key, "cloud.place-id", &id(value), Comfort)?,
            _ => into.decline(&key, Comfort)?,
        }
    }
    Ok(())
}
