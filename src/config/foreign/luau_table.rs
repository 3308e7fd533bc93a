//! A Luau table of literals, read without running the file that it is in.

use serde_json::{Map, Value};

use super::data;
use crate::syntax::{Code, Kind};

const MAX_DEPTH: usize = 32;

/// The value that begins at the token `start`, or the index of a token that is not part of a literal. A table
/// with both items and keys becomes a list whose last item holds the keys.
pub fn read(code: &Code, start: usize) -> Result<Value, usize> {
    let mut reader = Reader { code, next: start };
    reader.value(0).ok_or(reader.next)
}

struct Reader<'a> {
    code: &'a Code<'a>,
    next: usize,
}

impl Reader<'_> {
    fn take(&mut self, symbol: &str) -> bool {
        let is_there = self.code.text(self.next) == symbol;
        self.next += usize::from(is_there);
        is_there
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth < MAX_DEPTH && self.take("{") {
            return self.table(depth);
        }
        let token = self.code.tokens.get(self.next)?;
        let value = match token.text {
            "nil" => Value::Null,
            "true" | "false" => (token.text == "true").into(),
            _ if token.kind == Kind::Number => data::number(token.text)?,
            _ => token.string()?.into(),
        };
        self.next += 1;
        Some(value)
    }

    /// Passes over `name =` or `["name"] =`, if that is next.
    fn key(&mut self) -> Option<String> {
        let (key, length) = match self.code.tokens.get(self.next)? {
            token if token.kind == Kind::Word => (token.text.into(), 1),
            token if token.text == "[" => (self.code.member(self.next + 1)?, 3),
            _ => return None,
        };
        if self.code.text(self.next + length) != "=" {
            return None;
        }
        self.next += length + 1;
        Some(key.into_owned())
    }

    fn table(&mut self, depth: usize) -> Option<Value> {
        let (mut items, mut keyed) = (Vec::new(), Map::new());
        while !self.take("}") {
            match self.key() {
                Some(key) => _ = keyed.insert(key, self.value(depth + 1)?),
                None => items.push(self.value(depth + 1)?),
            }
            if !self.take(",") && !self.take(";") && self.code.text(self.next) != "}" {
                return None;
            }
        }
        if items.is_empty() && !keyed.is_empty() {
            return Some(keyed.into());
        }
        if !keyed.is_empty() {
            items.push(keyed.into());
        }
        Some(items.into())
    }
}
