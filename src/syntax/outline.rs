//! The outline of a script: what stands outside every block, and where an expression ends.
//!
//! These only match brackets and keywords, so they give some answer even for code that does not compile.

use std::ops::Range;

use super::lexer::Kind;
use super::questions::Code;

/// Each has an expression after it.
const LEADING_WORDS: [&str; 9] = ["return", "and", "or", "not", "in", "while", "until", "if", "elseif"];
/// Each may have a statement after it. Every other symbol has an expression or a type.
const FINAL_SYMBOLS: [&str; 7] = [")", "]", "}", ";", "...", "?", ">"];

#[derive(PartialEq)]
enum Open {
    /// A bracket, or a block of statements.
    Block,
    /// It has no `end`, and is over once it reaches its `else`.
    IfExpression,
}

impl Code<'_> {
    /// The tokens in `range` that no bracket or block inside it holds. Those that open one are among them.
    pub fn outermost(&self, range: Range<usize>) -> Vec<usize> {
        let (mut outermost, mut open, mut wants_value) = (Vec::new(), Vec::new(), false);
        for index in range {
            let token = &self.tokens[index];
            if open.iter().rev().all(|it| *it == Open::IfExpression) {
                outermost.push(index);
            }
            let is_in_expression = open.last() == Some(&Open::IfExpression);
            match token.text {
                "if" if wants_value => open.push(Open::IfExpression),
                "(" | "[" | "{" | "function" | "do" | "repeat" | "if" => open.push(Open::Block),
                ")" | "]" | "}" | "end" | "until" => _ = open.pop(),
                "else" if is_in_expression => _ = open.pop(),
                _ => {}
            }
            wants_value = match token.kind {
                Kind::Symbol => !FINAL_SYMBOLS.contains(&token.text),
                Kind::Word if matches!(token.text, "then" | "else") => is_in_expression,
                Kind::Word => LEADING_WORDS.contains(&token.text),
                kind => kind == Kind::BeforeValue,
            };
        }
        outermost
    }

    pub fn top_level(&self) -> Vec<usize> {
        self.outermost(0..self.tokens.len())
    }

    /// Where the value that the script returns begins.
    pub fn returned(&self) -> Option<usize> {
        self.top_level().into_iter().rfind(|&index| self.text(index) == "return").map(|index| index + 1)
    }

    /// The index after the expression that begins at `start`, if it has no function in it.
    pub(super) fn expression_end(&self, start: usize) -> usize {
        let (mut index, mut wants_value) = (start, true);
        while let Some(token) = self.tokens.get(index) {
            match token.text {
                "," | ";" | ")" | "]" | "}" | "=" | "function" => break,
                "(" | "[" | "{" => (index, wants_value) = (self.closer(index).unwrap_or(index), false),
                "if" | "not" if wants_value => {}
                "and" | "or" | "then" | "elseif" | "else" => wants_value = true,
                _ if token.kind == Kind::Word && !wants_value => break,
                _ => wants_value = matches!(token.kind, Kind::Symbol | Kind::BeforeValue),
            }
            index += 1;
        }
        index
    }
}
