//! Plain questions about a script: which names it uses, and what it calls them with.

use super::lexer::{Kind, Lexer, Token};

/// Whether one of `names` is in the code, and not only in a comment, a string or a longer name.
pub fn has_name(source: &str, names: &[&str]) -> bool {
    names.iter().any(|name| source.contains(name)) && Lexer::new(source).any(|token| names.contains(&token.text))
}

/// All of a script's tokens.
pub struct Code<'a> {
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { tokens: Lexer::new(source).collect() }
    }

    /// The text of the token at `index`, or "" beyond the last.
    pub fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// The index of each token that is this name or symbol.
    pub fn find(&self, text: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |&index| self.tokens[index].text == text)
    }

    /// Whether the name at `index` follows a dot or a colon.
    pub fn is_member(&self, index: usize) -> bool {
        index > 0 && matches!(self.text(index - 1), "." | ":")
    }

    /// What the name at `index` is called with: all that is inside `f(...)`, or the string or table of
    /// `f "text"` and `f { ... }`. Gives nothing if it is not called, or if the call is never closed.
    pub fn arguments(&self, index: usize) -> Option<&[Token<'a>]> {
        let first = self.tokens.get(index + 1)?;
        match first.text {
            "(" => Some(&self.tokens[index + 2..self.closer(index + 1)?]),
            "{" => Some(&self.tokens[index + 1..=self.closer(index + 1)?]),
            _ => (first.kind == Kind::String).then_some(std::slice::from_ref(first)),
        }
    }

    /// The index of the bracket that closes the one at `opener`.
    pub fn closer(&self, opener: usize) -> Option<usize> {
        let mut depth = 0;
        (opener..self.tokens.len()).find(|&index| {
            match self.text(index) {
                "(" | "{" | "[" => depth += 1,
                ")" | "}" | "]" => depth -= 1,
                _ => {}
            }
            depth == 0
        })
    }

    /// The argument of each `require`. One that is not called, as in `pcall(require, module)`, gives `None`.
    pub fn requires(&self) -> impl Iterator<Item = Option<&[Token<'a>]>> {
        self.find("require").map(|index| self.arguments(index))
    }
}
