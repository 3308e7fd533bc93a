//! Blocks, statements and the bodies of functions.

use super::{Result, Walker};
use crate::coverage::data::{BranchKind, Function};
use crate::syntax::{Kind, Token};

const ASSIGNMENTS: [&str; 9] = ["=", "+=", "-=", "*=", "/=", "//=", "%=", "^=", "..="];

impl Walker<'_> {
    pub(super) fn block(&mut self) -> Result {
        while !self.is_at_end_of_block() {
            self.nested(Self::statement)?;
            self.tokens.accept(";");
        }
        Ok(())
    }

    fn is_at_end_of_block(&self) -> bool {
        self.tokens.is_finished() || matches!(self.tokens.peek().text, "end" | "else" | "elseif" | "until")
    }

    fn do_block(&mut self) -> Result {
        self.tokens.expect("do")?;
        self.block()?;
        self.tokens.expect("end")
    }

    fn statement(&mut self) -> Result {
        let first = self.tokens.peek();
        match (first.text, self.tokens.second()) {
            ("type", Token { kind: Kind::Word, .. }) | ("export", Token { text: "type", .. }) => {
                self.type_declaration()
            }
            ("do", _) => self.do_block(),
            _ => {
                let counter = self.count_here();
                self.counted_statement()?;
                let site = self.site(first, counter);
                self.found.outline.statements.push(site);
                Ok(())
            }
        }
    }

    fn counted_statement(&mut self) -> Result {
        self.attributes()?;
        let first = self.tokens.peek();
        let is_const = first.text == "const" && self.tokens.second().kind == Kind::Word;
        if first.text == "local" || is_const {
            self.tokens.take()?;
            return if self.tokens.accept("function") { self.named_function(first) } else { self.declaration() };
        }
        if !self.tokens.accept_any(&["if", "while", "for", "repeat", "function", "return", "break"]) {
            return self.call_or_assignment();
        }
        match first.text {
            "if" => self.if_statement(first),
            "while" => self.expression().and_then(|()| self.do_block()),
            "for" => self.declaration().and_then(|()| self.do_block()),
            "repeat" => {
                self.block()?;
                self.tokens.expect("until")?;
                self.expression()
            }
            "function" => self.named_function(first),
            "return" if !self.is_at_end_of_block() && !self.tokens.is_at(";") => self.expressions(),
            _ => Ok(()),
        }
    }

    /// Names with their types, and any values: the rest of a `local`, or the head of a `for`.
    fn declaration(&mut self) -> Result {
        loop {
            self.tokens.name()?;
            self.annotation()?;
            if !self.tokens.accept(",") {
                break;
            }
        }
        if self.tokens.accept_any(&["=", "in"]) { self.expressions() } else { Ok(()) }
    }

    /// `continue` reads as a name that nothing follows.
    fn call_or_assignment(&mut self) -> Result {
        self.suffixed()?;
        while self.tokens.accept(",") {
            self.suffixed()?;
        }
        if self.tokens.accept_any(&ASSIGNMENTS) { self.expressions() } else { Ok(()) }
    }

    fn if_statement(&mut self, first: Token) -> Result {
        let mut arms = Vec::new();
        loop {
            let keyword = self.tokens.last();
            self.expression()?;
            self.tokens.expect("then")?;
            let counter = self.count_here();
            self.block()?;
            arms.push(self.site(keyword, counter));
            if !self.tokens.accept("elseif") {
                break;
            }
        }
        // Taking no arm is an arm too, and belongs to the statement as a whole.
        let has_else = self.tokens.accept("else");
        let keyword = if has_else { self.tokens.last() } else { first };
        if !has_else {
            self.insert(self.tokens.peek().start, " else".into());
        }
        let counter = self.count_here();
        self.block()?;
        self.tokens.expect("end")?;
        arms.push(self.site(keyword, counter));
        self.add_branch(BranchKind::IfStatement, first, arms);
        Ok(())
    }

    pub(super) fn named_function(&mut self, first: Token) -> Result {
        let mut name = self.tokens.name()?.to_owned();
        while self.tokens.accept_any(&[".", ":"]) {
            name.extend([self.tokens.last().text, self.tokens.name()?]);
        }
        self.function_body(first, Some(name))
    }

    pub(super) fn function_body(&mut self, first: Token, name: Option<String>) -> Result {
        self.generics()?;
        self.bracketed()?;
        self.annotation()?;
        let counter = self.count_here();
        self.block()?;
        self.tokens.expect("end")?;
        let site = self.site(first, counter);
        self.found.outline.functions.push(Function { name, site });
        Ok(())
    }
}
