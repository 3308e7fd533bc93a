//! Types and attributes, which never run, and so are only passed over.

use super::{Result, Walker};

impl Walker<'_> {
    pub(super) fn type_declaration(&mut self) -> Result {
        self.tokens.accept("export");
        let first = self.tokens.take()?;
        if self.tokens.accept("function") {
            let found = std::mem::take(&mut self.found);
            self.named_function(first)?;
            self.found = found;
            return Ok(());
        }
        self.tokens.name()?;
        self.generics()?;
        self.tokens.expect("=")?;
        self.type_expression()
    }

    pub(super) fn annotation(&mut self) -> Result {
        if self.tokens.accept(":") { self.type_expression() } else { Ok(()) }
    }

    pub(super) fn type_expression(&mut self) -> Result {
        self.tokens.accept_any(&["|", "&"]);
        loop {
            self.tokens.accept("...");
            self.generics()?;
            if self.tokens.accept("typeof") || matches!(self.tokens.peek().text, "(" | "{") {
                self.bracketed()?;
            } else {
                self.tokens.take()?;
                if self.tokens.accept(".") {
                    self.tokens.name()?;
                }
                self.generics()?;
                self.tokens.accept("...");
            }
            while self.tokens.accept("?") {}
            if !self.tokens.accept_any(&["|", "&", "->"]) {
                return Ok(());
            }
            self.tokens.accept_any(&["|", "&"]);
        }
    }

    /// A `<...>`, if one is next.
    pub(super) fn generics(&mut self) -> Result {
        let mut depth = usize::from(self.tokens.accept("<"));
        while depth > 0 {
            // A `typeof(a < b)` may be in there.
            if self.tokens.is_at("(") {
                self.bracketed()?;
                continue;
            }
            match self.tokens.take()?.text {
                "<" => depth += 1,
                ">" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// One token, or if it opens a bracket, all up to the one that closes it.
    pub(super) fn bracketed(&mut self) -> Result {
        let mut depth = 0;
        loop {
            match self.tokens.take()?.text {
                "(" | "{" | "[" => depth += 1,
                ")" | "}" | "]" => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    pub(super) fn attributes(&mut self) -> Result {
        while self.tokens.accept("@") {
            self.bracketed()?;
        }
        Ok(())
    }
}
