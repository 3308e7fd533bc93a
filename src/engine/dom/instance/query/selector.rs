//! The grammar of the selectors that `QueryDescendants` takes.

use crate::vm::{Result, fail};

/// Deeper pseudo-classes would exhaust the native stack.
const MAX_DEPTH: usize = 100;

/// Steps that each go down from what the last one matched.
pub type Selector<'a> = Vec<Step<'a>>;

pub struct Step<'a> {
    /// `>` rather than `>>`.
    pub is_direct: bool,
    pub filters: Vec<Filter<'a>>,
}

pub enum Filter<'a> {
    Class(&'a str),
    Tag(&'a str),
    Name(&'a str),
    Property(&'a str, &'a str),
    Attribute(&'a str, Option<&'a str>),
    Not(Vec<Selector<'a>>),
    Has(Vec<Selector<'a>>),
}

pub fn parse(source: &str) -> Result<Vec<Selector<'_>>> {
    if source.trim().is_empty() {
        return Ok(Vec::new());
    }
    let mut parser = Parser { source, rest: source };
    let selectors = parser.list(0)?;
    if parser.rest.is_empty() { Ok(selectors) } else { parser.expected("'>', '>>' or ','") }
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

impl<'a> Parser<'a> {
    fn expected<T>(&self, what: &str) -> Result<T> {
        let position = self.source.len() - self.rest.len() + 1;
        fail(format!("invalid selector \"{}\": expected {what} at position {position}", self.source))
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// As [`Self::take`], past any spaces before it.
    fn take_spaced(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.take(token)
    }

    fn close(&mut self, bracket: &str) -> Result<()> {
        if self.take_spaced(bracket) { Ok(()) } else { self.expected(&format!("'{bracket}'")) }
    }

    fn word(&mut self) -> Result<&'a str> {
        if self.take("\"") {
            let Some((text, rest)) = self.rest.split_once('"') else { return self.expected("a closing quote") };
            self.rest = rest;
            return Ok(text);
        }
        let text;
        (text, self.rest) = self.rest.split_at(self.rest.find(|it| !is_word(it)).unwrap_or(self.rest.len()));
        if text.is_empty() { self.expected("a name or a value") } else { Ok(text) }
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Selector<'a>>> {
        if depth == MAX_DEPTH {
            return self.expected("less nesting");
        }
        let mut selectors = vec![self.selector(depth)?];
        while self.take_spaced(",") {
            selectors.push(self.selector(depth)?);
        }
        Ok(selectors)
    }

    fn selector(&mut self, depth: usize) -> Result<Selector<'a>> {
        let mut steps = Vec::new();
        loop {
            let has_combinator = self.take_spaced(">");
            if !has_combinator && !steps.is_empty() {
                return Ok(steps);
            }
            let is_direct = has_combinator && !self.take(">");
            let filters: Vec<_> = std::iter::from_fn(|| self.filter(depth).transpose()).collect::<Result<_>>()?;
            if filters.is_empty() {
                return self.expected("a class, tag, name, property or attribute");
            }
            steps.push(Step { is_direct, filters });
        }
    }

    fn filter(&mut self, depth: usize) -> Result<Option<Filter<'a>>> {
        let inner = |parser: &mut Self| parser.list(depth + 1).and_then(|list| parser.close(")").map(|()| list));
        Ok(Some(if self.take_spaced(".") {
            Filter::Tag(self.word()?)
        } else if self.take("#") {
            Filter::Name(self.word()?)
        } else if self.take("[") {
            self.comparison()?
        } else if self.take(":not(") {
            Filter::Not(inner(self)?)
        } else if self.take(":has(") {
            Filter::Has(inner(self)?)
        } else if self.rest.starts_with(is_word) {
            Filter::Class(self.word()?)
        } else {
            return Ok(None);
        }))
    }

    fn comparison(&mut self) -> Result<Filter<'a>> {
        let (is_attribute, name, mut value) = (self.take_spaced("$"), self.word()?, None);
        if self.take_spaced("=") {
            self.rest = self.rest.trim_start();
            value = Some(self.word()?);
        }
        let filter = match value {
            _ if is_attribute => Filter::Attribute(name, value),
            Some(value) => Filter::Property(name, value),
            None => return self.expected("'='"),
        };
        self.close("]").map(|()| filter)
    }
}
