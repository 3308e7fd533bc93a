//! Searches of a script's text that rule it out before its tokens are made.
//!
//! They run over every script in every run, so they must be quick. A "no" is certain, but a "yes" may have come
//! from a comment or a string.

use memchr::memmem;

use super::lexer::is_in_word;

/// Each offset at which `text` stands, and is not a part of a longer name.
pub fn offsets_of<'a>(source: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let (source, text) = (source.as_bytes(), text.as_bytes());
    let joins = |inside: Option<&u8>, outside: Option<&u8>| {
        inside.is_some_and(|&byte| is_in_word(byte)) && outside.is_some_and(|&byte| is_in_word(byte))
    };
    memmem::find_iter(source, text).filter(move |&offset| {
        !joins(text.first(), source[..offset].last()) && !joins(text.last(), source.get(offset + text.len()))
    })
}

pub fn may_have(source: &str, text: &str) -> bool {
    offsets_of(source, text).next().is_some()
}

pub fn may_have_any(source: &str, texts: &[impl AsRef<str>]) -> bool {
    texts.iter().any(|text| may_have(source, text.as_ref()))
}
