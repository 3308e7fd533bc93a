//! Luau source to the same source with counters in it, which any engine can run.
//!
//! Text is only ever inserted, and never a line break, so every line keeps its number. The counters
//! are in one local table, which `setfenv` cannot hide, and no Luau function is added or called, so
//! stack levels stay as they were.
//!
//! No syntax tree is built: `statements`, `expressions` and `types` pass over the tokens once and
//! note where text goes. They do not look for mistakes, which Luau's compiler then finds.

mod expressions;
mod statements;
mod types;

use super::data::{Outline, Site};
use crate::syntax::{Cursor, Span, Token, Unreadable};

const TABLE: &str = "__perilune_hits";

pub struct Instrumented {
    pub source: String,
    pub outline: Outline,
    pub counters: usize,
}

type Result<T = ()> = std::result::Result<T, Unreadable>;

/// `table` is a Luau expression for this file's counters: a list of numbers, whose `set` is `rawset`.
pub fn instrument(source: &str, table: &str) -> Result<Instrumented> {
    let mut walker = Walker { tokens: Cursor::new(source)?, found: Found::default(), depth: 0 };
    // After any comments, so that those such as `--!native` still lead the file.
    walker.insert(walker.tokens.peek().start, format!("local {TABLE} = {table};"));
    walker.block()?;
    if !walker.tokens.is_finished() {
        return Err(walker.tokens.unreadable());
    }

    let Found { mut insertions, outline, counters } = walker.found;
    insertions.sort_by_key(|(offset, _)| *offset);
    let (mut rewritten, mut copied) = (String::with_capacity(source.len() * 2), 0);
    for (offset, text) in insertions {
        rewritten.extend([&source[copied..offset], &text]);
        copied = offset;
    }
    rewritten.push_str(&source[copied..]);
    Ok(Instrumented { source: rewritten, outline, counters })
}

#[derive(Default)]
struct Found {
    /// Insertions at the same offset keep this order.
    insertions: Vec<(usize, String)>,
    outline: Outline,
    counters: usize,
}

struct Walker<'a> {
    tokens: Cursor<'a>,
    found: Found,
    depth: usize,
}

impl Walker<'_> {
    fn insert(&mut self, offset: usize, text: String) {
        self.found.insertions.push((offset, text));
    }

    /// Counts from 1, as Luau does.
    fn new_counter(&mut self) -> usize {
        self.found.counters += 1;
        self.found.counters
    }

    /// Puts a counting statement before the next token.
    fn count_here(&mut self) -> usize {
        let counter = self.new_counter();
        self.insert(self.tokens.peek().start, format!(" {TABLE}[{counter}]+=1;"));
        counter
    }

    /// Counts the expression from `first` to the last token read. It must stand where only one value
    /// is kept. `rawset` gives its table, so the `and` always gives the expression's own value.
    fn count_expression(&mut self, first: Token, opening: usize) -> Site {
        let counter = self.new_counter();
        self.found.insertions[opening].1 = format!("({TABLE}:set({counter},{TABLE}[{counter}]+1)and(");
        self.insert(self.tokens.last().end(), "))".into());
        self.site(first, counter)
    }

    /// Keeps a place before the next token, for an expression that may turn out to be counted.
    fn reserve_opening(&mut self) -> usize {
        self.insert(self.tokens.peek().start, String::new());
        self.found.insertions.len() - 1
    }

    fn span_from(&self, first: Token) -> Span {
        Span { start: first.span.start, end: self.tokens.last().span.end }
    }

    fn site(&self, first: Token, counter: usize) -> Site {
        Site { span: self.span_from(first), counter: counter - 1 }
    }

    /// Stops at the depth at which Luau's own parser does.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result) -> Result {
        if self.depth == 1000 {
            return Err(self.tokens.unreadable());
        }
        self.depth += 1;
        read(self)?;
        self.depth -= 1;
        Ok(())
    }
}
