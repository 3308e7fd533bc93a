//! Expressions. `and` and `or` bind least, so no other operator's precedence matters here.

use super::{Result, Walker};
use crate::coverage::data::{Branch, BranchKind, Site};
use crate::syntax::{Kind, Token};

const UNARY: [&str; 3] = ["not", "-", "#"];
const BINARY: [&str; 14] = ["+", "-", "*", "/", "//", "%", "^", "..", "==", "~=", "<", "<=", ">", ">="];

impl Walker<'_> {
    pub(super) fn expressions(&mut self) -> Result {
        self.expression()?;
        while self.tokens.accept(",") {
            self.expression()?;
        }
        Ok(())
    }

    pub(super) fn expression(&mut self) -> Result {
        let (first, opening) = (self.tokens.peek(), self.reserve_opening());
        self.nested(Self::operand)?;
        if !matches!(self.tokens.peek().text, "and" | "or") {
            return Ok(());
        }
        let mut arms = vec![self.count_expression(first, opening)];
        while self.tokens.accept_any(&["and", "or"]) {
            arms.push(self.arm(Self::operand)?);
        }
        self.add_branch(BranchKind::Logical, first, arms);
        Ok(())
    }

    fn arm(&mut self, read: fn(&mut Self) -> Result) -> Result<Site> {
        let (first, opening) = (self.tokens.peek(), self.reserve_opening());
        self.nested(read)?;
        Ok(self.count_expression(first, opening))
    }

    pub(super) fn add_branch(&mut self, kind: BranchKind, first: Token, arms: Vec<Site>) {
        let span = self.span_from(first);
        self.found.outline.branches.push(Branch { kind, span, arms });
    }

    /// All up to the next `and` or `or`.
    fn operand(&mut self) -> Result {
        loop {
            while self.tokens.accept_any(&UNARY) {}
            self.value()?;
            if self.tokens.accept("::") {
                self.type_expression()?;
            }
            if !self.tokens.accept_any(&BINARY) {
                return Ok(());
            }
        }
    }

    fn value(&mut self) -> Result {
        self.attributes()?;
        let first = self.tokens.peek();
        match (first.kind, first.text) {
            (Kind::Number | Kind::String | Kind::AfterValues, _) | (_, "nil" | "true" | "false" | "...") => {
                self.tokens.take().map(drop)
            }
            (Kind::BeforeValue, _) => {
                while self.tokens.take()?.kind == Kind::BeforeValue {
                    self.expression()?;
                }
                Ok(())
            }
            (_, "function") => self.tokens.take().and_then(|_| self.function_body(first, None)),
            (_, "if") => self.if_expression(first),
            (_, "{") => self.table(),
            _ => self.suffixed(),
        }
    }

    fn if_expression(&mut self, first: Token) -> Result {
        let mut arms = Vec::new();
        while self.tokens.accept_any(&["if", "elseif"]) {
            self.expression()?;
            self.tokens.expect("then")?;
            arms.push(self.arm(Self::expression)?);
        }
        self.tokens.expect("else")?;
        arms.push(self.arm(Self::expression)?);
        self.add_branch(BranchKind::IfExpression, first, arms);
        Ok(())
    }

    fn table(&mut self) -> Result {
        self.tokens.expect("{")?;
        while !self.tokens.accept("}") {
            if self.tokens.accept("[") {
                self.expression_until("]")?;
                self.tokens.expect("=")?;
            } else if self.tokens.second().text == "=" {
                self.tokens.name()?;
                self.tokens.take()?;
            }
            self.expression()?;
            self.tokens.accept_any(&[",", ";"]);
        }
        Ok(())
    }

    fn expression_until(&mut self, closer: &str) -> Result {
        self.expression()?;
        self.tokens.expect(closer)
    }

    /// A name or a bracketed expression, with every index and call that follows it.
    pub(super) fn suffixed(&mut self) -> Result {
        if self.tokens.accept("(") {
            self.expression_until(")")?;
        } else {
            self.tokens.name()?;
        }
        loop {
            if self.tokens.accept_any(&[".", ":"]) {
                self.tokens.name()?;
            } else if self.tokens.accept("[") {
                self.expression_until("]")?;
            } else if self.tokens.accept("(") {
                if !self.tokens.is_at(")") {
                    self.expressions()?;
                }
                self.tokens.expect(")")?;
            } else if self.tokens.is_at("{") {
                self.table()?;
            } else if self.tokens.peek().kind == Kind::String {
                self.tokens.take()?;
            } else if self.tokens.is_at("<") && self.tokens.second().text == "<" {
                self.generics()?;
            } else {
                return Ok(());
            }
        }
    }
}
