//! The aliases through which an editor finds `@perilune` and the other libraries.

use jsonc_parser::ast::Object;

use super::writer::{Writer, unwritable};
use crate::config::{Problem, read_text, write_whole};

const FILE: &str = ".luaurc";

/// An existing file gains one entry, and keeps every byte that it had.
pub fn add_alias(writer: &Writer, alias: &str, folder: &str) -> Result<(), Problem> {
    let (file, entry) = (writer.root.join(FILE), format!("\"{alias}\": \"./{folder}\""));
    if !file.exists() && writer.root.join(".config.luau").exists() {
        writer.say(&format!("for types, add the alias {alias} = \"./{folder}\" to .config.luau"));
        return Ok(());
    }
    if !file.exists() {
        return writer.write(FILE, &format!("{{\n\t\"aliases\": {{ {entry} }}\n}}\n"));
    }
    let mut text = read_text(&file)?;
    let parsed =
        jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default()).ok().and_then(|it| it.value);
    let addition = |object: &Object, entry: &str| {
        let (start, rest) = (object.range.start + 1, &text[object.range.start + 1..]);
        // It is laid out as the entry after it is.
        let gap = &rest[..rest.len() - rest.trim_start().len()];
        (start, if object.properties.is_empty() { format!(" {entry} ") } else { format!("{gap}{entry},") })
    };
    let (offset, addition) =
        match parsed.as_ref().and_then(|it| it.as_object()).map(|top| (top, top.get_object("aliases"))) {
            Some((_, Some(aliases))) if aliases.get(alias).is_some() => return Ok(()),
            Some((_, Some(aliases))) => addition(aliases, &entry),
            Some((top, None)) => addition(top, &format!("\"aliases\": {{ {entry} }}")),
            None => {
                writer.say(&format!("for types, add {entry} to the aliases in {FILE}, which could not be read"));
                return Ok(());
            }
        };
    text.insert_str(offset, &addition);
    write_whole(&file, &text).map_err(|error| unwritable(&file, &error))?;
    writer.say(&format!("added the alias @{alias} to {FILE}"));
    Ok(())
}
