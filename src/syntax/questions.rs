//! Plain questions about a script: which names it uses, and what it calls them with.

use std::borrow::Cow;

use super::lexer::{Kind, Lexer, Token};
use super::sieve::{may_have, may_have_any};

/// Whether one of `names` is in the code, and not only in a comment, a string or a longer name.
pub fn has_name(source: &str, names: &[&str]) -> bool {
    may_have_any(source, names) && Lexer::new(source).any(|token| names.contains(&token.text))
}

/// Whether it uses a member of one of these names, as in `x.name`, `x:name()` or `x["name"]`.
pub fn has_member(source: &str, names: &[&str]) -> bool {
    may_have_any(source, names) && Code::new(source).members().any(|(_, it)| names.contains(&&*it))
}

/// Whether these tokens stand one after another in the code.
pub fn has_tokens(source: &str, texts: &[&str]) -> bool {
    texts.iter().all(|text| may_have(source, text)) && {
        let code = Code::new(source);
        (0..code.tokens.len()).any(|index| code.is_at(index, texts))
    }
}

/// As [`has_name`], but a string counts too if it is the name, or a path with the name as one of its parts.
pub fn mentions(source: &str, names: &[&str]) -> bool {
    let is_mention = |token: Token| match token.string() {
        Some(text) => text.split('/').chain(text.split(['/', '.'])).any(|part| names.contains(&part)),
        None => names.contains(&token.text),
    };
    may_have_any(source, names) && Lexer::new(source).any(is_mention)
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

    /// Whether these are the tokens from `index` on.
    pub fn is_at(&self, index: usize, texts: &[&str]) -> bool {
        texts.iter().zip(index..).all(|(text, index)| self.text(index) == *text)
    }

    /// The index of each token that is this name or symbol.
    pub fn find(&self, text: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |&index| self.tokens[index].text == text)
    }

    /// Whether the name at `index` follows a dot or a colon.
    pub fn is_member(&self, index: usize) -> bool {
        index > 0 && matches!(self.text(index - 1), "." | ":")
    }

    /// The name, if the token at `index` is the `name` of `x.name`, `x:name` or `x["name"]`.
    pub fn member(&self, index: usize) -> Option<Cow<'a, str>> {
        let token = self.tokens.get(index)?;
        match (self.text(index.checked_sub(1)?), token.kind) {
            ("." | ":", Kind::Word) => Some(token.text.into()),
            ("[", _) if self.text(index + 1) == "]" => token.string(),
            _ => None,
        }
    }

    /// Each use of a member, with its index.
    pub fn members(&self) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
        (0..self.tokens.len()).filter_map(|index| Some((index, self.member(index)?)))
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
}
