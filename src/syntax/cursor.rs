//! Steps through a script's tokens, for code that follows Luau's grammar and must stop where it cannot.

use super::lexer::{Kind, Lexer, Token};

/// Syntax that could not be followed.
pub struct Unreadable {
    pub line: u32,
}

type Result<T = ()> = std::result::Result<T, Unreadable>;

pub struct Cursor<'a> {
    /// The last is of kind `End`, and is never passed.
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Result<Self> {
        let mut lexer = Lexer::new(source);
        let mut tokens: Vec<_> = lexer.by_ref().collect();
        if let Some(broken) = tokens.iter().find(|token| token.kind == Kind::Broken) {
            return Err(Unreadable { line: broken.span.start.line });
        }
        tokens.push(lexer.end());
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
