//! Splits Luau source into tokens, and leaves out comments and space.
//!
//! It takes any text. What Luau would refuse becomes a `Broken` token, and reading goes on after it.

use serde::{Deserialize, Serialize};

/// Longer ones first.
const LONG_SYMBOLS: [&str; 17] =
    ["...", "..=", "//=", "..", "//", "==", "~=", "<=", ">=", "->", "::", "+=", "-=", "*=", "/=", "%=", "^="];

/// Lines count from 1, and columns from 0 in UTF-16 units, as in Istanbul's coverage files.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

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
    /// A string or a long comment that is never closed, or a character that Luau does not allow.
    Broken,
    /// What a `Cursor` finds after the last token.
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As it is written. A string keeps its quotes, so it never equals a name or a symbol.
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

/// Reads no further than it is asked to.
pub struct Lexer<'a> {
    source: &'a str,
    offset: usize,
    position: Position,
    /// For each open brace, whether it is in an interpolated string.
    braces: Vec<bool>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, offset: 0, position: Position { line: 1, column: 0 }, braces: Vec::new() }
    }

    /// A token of kind `End`, at the point that has been reached.
    pub(super) fn end(&self) -> Token<'a> {
        Token { kind: Kind::End, text: "", start: self.offset, span: Span { start: self.position, end: self.position } }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        while self.offset < self.source.len() {
            let (start, rest) = (self.offset, &self.source[self.offset..]);
            let (kind, length) = match rest.as_bytes() {
                [b'#', b'!', ..] if start == 0 => (None, line_length(rest)),
                _ => scan(rest, &mut self.braces),
            };
            let text = &rest[..length];
            let span = Span { start: self.position, end: after(self.position, text) };
            (self.offset, self.position) = (start + length, span.end);
            if let Some(kind) = kind {
                return Some(Token { kind, text, start, span });
            }
        }
        None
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
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

/// The kind and length of what `text` begins with. Space and comments have no kind.
fn scan(text: &str, braces: &mut Vec<bool>) -> (Option<Kind>, usize) {
    let bytes = text.as_bytes();
    let run = |belongs: fn(u8) -> bool| bytes.iter().take_while(|&&byte| belongs(byte)).count();
    let closed = |kind, length: Result<usize, usize>| match length {
        Ok(length) => (kind, length),
        Err(length) => (Kind::Broken, length),
    };
    let (kind, length) = match bytes {
        [first, ..] if is_space(*first) => return (None, run(is_space)),
        [b'-', b'-', ..] => match long_bracket(&text[2..]) {
            None => return (None, line_length(text)),
            Some(Ok(length)) => return (None, length + 2),
            Some(Err(length)) => (Kind::Broken, length + 2),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(bytes)),
        [first, ..] if is_in_word(*first) => (Kind::Word, run(is_in_word)),
        [quote @ (b'"' | b'\''), ..] => closed(Kind::String, quoted(bytes, &[*quote])),
        [b'[', b'[' | b'=', ..] => closed(Kind::String, long_bracket(text).unwrap_or(Err(2))),
        [first @ (b'`' | b'}'), ..] if *first == b'`' || braces.pop() == Some(true) => match quoted(bytes, b"`{") {
            Ok(length) if bytes[length - 1] == b'{' => {
                braces.push(true);
                (Kind::BeforeValue, length)
            }
            length => closed(Kind::AfterValues, length),
        },
        [first, ..] if first.is_ascii() => {
            if *first == b'{' {
                braces.push(false);
            }
            let long = LONG_SYMBOLS.iter().find(|symbol| symbol.as_bytes()[0] == *first && text.starts_with(**symbol));
            (Kind::Symbol, long.map_or(1, |symbol| symbol.len()))
        }
        _ => (Kind::Broken, run(|byte| !byte.is_ascii())),
    };
    (Some(kind), length)
}

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn number(bytes: &[u8]) -> usize {
    let mut length = bytes.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'_')).count();
    if let [b'e' | b'E', b'+' | b'-', ..] = bytes[length..] {
        length += 2;
    }
    length + bytes[length..].iter().take_while(|&&byte| is_in_word(byte)).count()
}

/// The length up to and with the first of `closers` that is not escaped. If the line ends first, the
/// error is the length up to there.
fn quoted(bytes: &[u8], closers: &[u8]) -> Result<usize, usize> {
    let mut length = 1;
    loop {
        length += match &bytes[length..] {
            [] | [b'\n' | b'\r', ..] => return Err(length),
            [b'\\', b'u', b'{', ..] | [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'z', rest @ ..] => 2 + rest.iter().take_while(|&&byte| is_space(byte)).count(),
            [b'\\', _, ..] => 2,
            [byte, ..] if closers.contains(byte) => return Ok(length + 1),
            _ => 1,
        };
    }
}

/// The length of the `[==[ ... ]==]` that `text` begins with, if it begins with one. If that is never
/// closed, the error is the length of all the text.
fn long_bracket(text: &str) -> Option<Result<usize, usize>> {
    let inside = text.strip_prefix('[')?;
    let level = inside.bytes().take_while(|&byte| byte == b'=').count();
    let body = inside[level..].strip_prefix('[')?;
    let end = body.find(&format!("]{}]", &inside[..level]));
    Some(end.map(|end| end + 2 * (level + 2)).ok_or(text.len()))
}
