//! Luau's tokens, without comments or space.

use super::{Result, Unreadable};
use crate::coverage::data::{Position, Span};

/// Longer ones first.
const LONG_SYMBOLS: [&str; 17] =
    ["...", "..=", "//=", "..", "//", "==", "~=", "<=", ">=", "->", "::", "+=", "-=", "*=", "/=", "%=", "^="];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Symbol,
    Number,
    String,
    /// A piece of an interpolated string that an expression follows.
    BeforeValue,
    /// The last piece of an interpolated string, or the whole of one that has no expression.
    AfterValues,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
    pub span: Span,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub struct Cursor<'a> {
    /// The last is of kind `End`, and is never passed.
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Result<Self> {
        let (mut tokens, mut braces) = (Vec::new(), Vec::new());
        let (mut start, mut position) = (0, Position { line: 1, column: 0 });
        while start < source.len() {
            let rest = &source[start..];
            let (kind, length) = match rest.as_bytes() {
                [b'#', b'!', ..] if start == 0 => Some((None, line_length(rest))),
                _ => scan(rest, &mut braces),
            }
            .ok_or(Unreadable { line: position.line })?;
            let text = &rest[..length];
            let span = Span { start: position, end: after(position, text) };
            tokens.extend(kind.map(|kind| Token { kind, text, start, span }));
            (start, position) = (start + length, span.end);
        }
        tokens.push(Token { kind: Kind::End, text: "", start, span: Span { start: position, end: position } });
        Ok(Self { tokens, next: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    pub fn second(&self) -> Token<'a> {
        self.tokens[(self.next + 1).min(self.tokens.len() - 1)]
    }

    pub fn last(&self) -> Token<'a> {
        self.tokens[self.next.saturating_sub(1)]
    }

    pub fn is_finished(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    pub fn take(&mut self) -> Result<Token<'a>> {
        if self.is_finished() {
            return Err(self.unreadable());
        }
        self.next += 1;
        Ok(self.last())
    }

    pub fn accept(&mut self, text: &str) -> bool {
        self.accept_any(&[text])
    }

    pub fn accept_any(&mut self, texts: &[&str]) -> bool {
        let is_there = texts.contains(&self.tokens[self.next].text);
        self.next += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Result {
        if self.accept(text) { Ok(()) } else { Err(self.unreadable()) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        if self.peek().kind == Kind::Word { Ok(self.take()?.text) } else { Err(self.unreadable()) }
    }

    pub fn unreadable(&self) -> Unreadable {
        Unreadable { line: self.peek().span.start.line }
    }
}

fn after(mut position: Position, text: &str) -> Position {
    for character in text.chars() {
        match character {
            '\n' => position = Position { line: position.line + 1, column: 0 },
            _ => position.column += character.len_utf16() as u32,
        }
    }
    position
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// The kind and length of what `text` begins with. `braces` says of each open brace whether it is
/// in an interpolated string.
fn scan(text: &str, braces: &mut Vec<bool>) -> Option<(Option<Kind>, usize)> {
    let bytes = text.as_bytes();
    let run = |belongs: fn(u8) -> bool| bytes.iter().take_while(|&&byte| belongs(byte)).count();
    let (kind, length) = match bytes {
        [b' ' | b'\t'..=b'\r', ..] => return Some((None, run(|byte| matches!(byte, b' ' | b'\t'..=b'\r')))),
        [b'-', b'-', ..] => {
            return Some((None, long_bracket(&text[2..]).map_or_else(|| line_length(text), |length| length + 2)));
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(bytes)),
        [first, ..] if is_in_word(*first) => (Kind::Word, run(is_in_word)),
        [quote @ (b'"' | b'\''), ..] => (Kind::String, quoted(bytes, &[*quote])?),
        [b'[', b'[' | b'=', ..] => (Kind::String, long_bracket(text)?),
        [first @ (b'`' | b'}'), ..] if *first == b'`' || braces.pop() == Some(true) => {
            let length = quoted(bytes, b"`{")?;
            let has_value = bytes[length - 1] == b'{';
            braces.extend(has_value.then_some(true));
            (if has_value { Kind::BeforeValue } else { Kind::AfterValues }, length)
        }
        [first, ..] if first.is_ascii() => {
            braces.extend((*first == b'{').then_some(false));
            let long = LONG_SYMBOLS.iter().find(|symbol| symbol.as_bytes()[0] == *first && text.starts_with(**symbol));
            (Kind::Symbol, long.map_or(1, |symbol| symbol.len()))
        }
        _ => return None,
    };
    Some((Some(kind), length))
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn number(bytes: &[u8]) -> usize {
    let mut length = bytes.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'_')).count();
    if let [b'e' | b'E', b'+' | b'-', ..] = bytes[length..] {
        length += 2;
    }
    length + bytes[length..].iter().take_while(|&&byte| is_in_word(byte)).count()
}

/// The length up to and with the first of `closers` that is not escaped.
fn quoted(bytes: &[u8], closers: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += match bytes.get(length..)? {
            [b'\\', b'u', b'{', ..] => 3,
            [b'\\', ..] => 2,
            [byte, ..] if closers.contains(byte) => return Some(length + 1),
            _ => 1,
        };
    }
}

/// The length of a `[==[ ... ]==]`.
fn long_bracket(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('[')?;
    let level = inside.bytes().take_while(|&byte| byte == b'=').count();
    let body = inside[level..].strip_prefix('[')?;
    Some(body.find(&format!("]{}]", &inside[..level]))? + 2 * (level + 2))
}
