//! A Luau table of literals, read without running the file that it is in.

use serde_json::{Map, Value};

use super::data;

const MAX_DEPTH: usize = 32;

/// The value that begins at `start`, or the offset of what is not a literal. A table with both
/// items and keys becomes a list whose last item holds the keys.
pub fn read(text: &str, start: usize) -> Result<Value, usize> {
    let mut reader = Reader(&text[start..]);
    reader.value(0).ok_or(text.len() - reader.0.len())
}

/// What is left to read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn skip_blanks(&mut self) {
        self.0 = self.0.trim_start();
        while let Some(comment) = self.0.strip_prefix("--") {
            let level = comment.strip_prefix('[').and_then(|rest| rest.split_once('['));
            let level = level.map(|(level, _)| level).filter(|level| level.bytes().all(|byte| byte == b'='));
            let end = level.map_or("\n".into(), |level| format!("]{level}]"));
            self.0 = comment.split_once(&end).map_or("", |(_, rest)| rest).trim_start();
        }
    }

    fn take(&mut self, symbol: char) -> bool {
        self.skip_blanks();
        self.0.strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        self.skip_blanks();
        let rest = self.0.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter));
        let word = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        word
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth < MAX_DEPTH && self.take('{') {
            return self.table(depth);
        }
        if let Some(quote) = ['"', '\''].into_iter().find(|quote| self.take(*quote)) {
            let (text, rest) = self.0.split_once(quote)?;
            // Paths need no other escape.
            let pieces: Vec<_> = text.split("\\\\").collect();
            pieces.iter().all(|piece| !piece.contains(['\\', '\n'])).then(|| self.0 = rest)?;
            return Some(pieces.join("\\").into());
        }
        match self.word() {
            "nil" => Some(Value::Null),
            word @ ("true" | "false") => Some((word == "true").into()),
            word => data::number(word),
        }
    }

    fn key(&mut self, depth: usize) -> Option<String> {
        let key = if self.take('[') {
            let key = self.value(depth + 1)?;
            key.as_str().filter(|_| self.take(']'))?.to_owned()
        } else {
            self.word().to_owned()
        };
        self.take('=').then_some(key)
    }

    fn table(&mut self, depth: usize) -> Option<Value> {
        let (mut items, mut keyed) = (Vec::new(), Map::new());
        while !self.take('}') {
            let start = self.0;
            if let Some(key) = self.key(depth) {
                keyed.insert(key, self.value(depth + 1)?);
            } else {
                self.0 = start;
                items.push(self.value(depth + 1)?);
            }
            (self.take(',') || self.take(';') || self.0.starts_with('}')).then_some(())?;
        }
        if items.is_empty() && !keyed.is_empty() {
            return Some(keyed.into());
        }
        items.extend((!keyed.is_empty()).then(|| keyed.into()));
        Some(items.into())
    }
}
