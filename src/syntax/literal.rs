//! The value of a string literal.

use std::borrow::Cow;

use super::lexer::{Kind, Token, is_space};

impl<'a> Token<'a> {
    /// What this token stands for, if it is a whole string: in quotes, in long brackets, or in backticks
    /// with no expression. Bytes that are not UTF-8 are replaced.
    pub fn string(&self) -> Option<Cow<'a, str>> {
        Some(match self.bytes()? {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        })
    }

    /// As [`Self::string`], with every byte kept.
    pub fn bytes(&self) -> Option<Cow<'a, [u8]>> {
        let text = self.text;
        match (self.kind, text.as_bytes().first()?) {
            (Kind::String, b'[') => {
                let bracket = text[1..].find('[')? + 2;
                let body = &text[bracket..text.len() - bracket];
                Some(body.strip_prefix("\r\n").or(body.strip_prefix('\n')).unwrap_or(body).as_bytes().into())
            }
            (Kind::String, _) | (Kind::AfterValues, b'`') => {
                let body = &text[1..text.len() - 1];
                if body.contains('\\') { unescape(body).map(Cow::Owned) } else { Some(body.as_bytes().into()) }
            }
            _ => None,
        }
    }
}

/// Gives nothing for an escape that Luau would refuse.
fn unescape(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let letter = escape.chars().next()?;
        text = &escape[letter.len_utf8()..];
        match letter {
            'a' => bytes.push(7),
            'b' => bytes.push(8),
            't' => bytes.push(b'\t'),
            'n' => bytes.push(b'\n'),
            'v' => bytes.push(11),
            'f' => bytes.push(12),
            'r' => bytes.push(b'\r'),
            '\r' => {
                bytes.push(b'\n');
                text = text.strip_prefix('\n').unwrap_or(text);
            }
            'z' => text = &text[text.bytes().take_while(|&byte| is_space(byte)).count()..],
            'x' => {
                bytes.push(u8::from_str_radix(text.get(..2)?, 16).ok()?);
                text = &text[2..];
            }
            'u' => {
                let (digits, rest) = text.strip_prefix('{')?.split_once('}')?;
                bytes.extend(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?.to_string().bytes());
                text = rest;
            }
            '0'..='9' => {
                let digits = escape.bytes().take(3).take_while(u8::is_ascii_digit).count();
                bytes.push(escape[..digits].parse().ok()?);
                text = &escape[digits..];
            }
            other => bytes.extend(other.to_string().bytes()),
        }
    }
    bytes.extend(text.bytes());
    Some(bytes)
}
