//! What a script's source shows of the tests that it declares, in each dialect.

use super::lexer::Kind;
use super::questions::{Code, has_name};
use super::sieve::{may_have, may_have_any, offsets_of};

/// What a project calls Lutest, unless it chooses another name.
pub const LUTEST_NAMES: [&str; 2] = ["lutest", "Lutest"];
const LUTEST_CALLS: [&str; 5] = ["test", "suite", "only", "skip", "todo"];
const JEST_NAMES: [&str; 2] = ["JestGlobals", "jest-globals"];
/// Those of Jest, TestEZ and Lute.
const DECLARING_CALLS: [&str; 5] = ["describe", "it", "test", "case", "suite"];

/// Whether it uses the name `JestGlobals`, or requires Jest's globals by a path.
pub fn names_jest(source: &str) -> bool {
    let Some(first) = JEST_NAMES.iter().find_map(|name| offsets_of(source, name).next()) else { return false };
    let is_named_in = |source: &str| {
        has_name(source, &JEST_NAMES) || Code::new(source).required_names().iter().any(|it| JEST_NAMES.contains(&&**it))
    };
    // The first mention nearly always settles it, and then the rest of the file need not be read.
    let line_end = source[first..].find('\n').map_or(source.len(), |length| first + length);
    is_named_in(&source[..line_end]) || is_named_in(source)
}

/// Whether it ends with `return function`, as a TestEZ spec does.
pub fn returns_function(source: &str) -> bool {
    let may_lead_to_function = |offset: usize| {
        let rest = source[offset + "return".len()..].trim_start();
        rest.starts_with("function") || rest.starts_with("--")
    };
    // Most Jest specs end by closing a call, and some are very long.
    let ends_with_call = source.trim_end().ends_with("\nend)");
    !ends_with_call && offsets_of(source, "return").any(may_lead_to_function) && {
        let code = Code::new(source);
        code.returned().is_some_and(|index| code.text(index) == "function")
    }
}

/// Whether loading it would declare tests of Jest or Lute, or it returns a TestEZ function that declares some.
pub fn declares_tests(source: &str) -> bool {
    let is_testez = may_have(source, "it(") && returns_function(source);
    (is_testez || may_have(source, "@std/test") || names_jest(source)) && {
        let code = Code::new(source);
        if code.returned().is_some_and(|index| code.is_at(index, &["function", "(", ")"])) {
            return code.find("it").any(|index| code.is_declaration(index) && !code.is_member(index));
        }
        code.top_level().into_iter().any(|index| code.is_declaration(index))
            && (names_jest(source) || code.requires_any(&["test"]))
    }
}

/// Whether it requires Lutest by one of its usual names, and has tests.
pub fn is_lutest_module(source: &str) -> bool {
    may_have_any(source, &LUTEST_NAMES) && {
        let code = Code::new(source);
        code.requires_any(&LUTEST_NAMES) && code.has_lutest_tests()
    }
}

impl Code<'_> {
    /// For a module that requires Lutest: whether it uses a member such as `test`. One that has a `test` of its own
    /// for other modules to call must also declare a test in so many words.
    pub fn has_lutest_tests(&self) -> bool {
        if self.offers_test() {
            (0..self.tokens.len()).any(|index| self.is_declaration(index))
        } else {
            self.members().any(|(_, name)| LUTEST_CALLS.contains(&&*name))
        }
    }

    /// For a module that requires Lutest by one of `names`: whether other modules can declare tests through it.
    pub fn hands_on_lutest(&self, names: &[String]) -> bool {
        let Some(returned) = self.returned() else { return false };
        let fields = self.top_level().into_iter().filter(|&index| self.is_member(index) && self.text(index + 1) == "=");
        let values = fields.map(|index| index + 2).chain([returned]).map(|start| start..self.expression_end(start));
        self.offers_test() || self.last_names(values.collect()).iter().any(|name| names.contains(name))
    }

    /// Whether it gives Lutest, which it requires by one of `names`, to a function as it loads. That function may
    /// then declare tests for it.
    pub fn passes_lutest_to_a_call(&self, names: &[String]) -> bool {
        let is_lutest = |index: usize| {
            self.assignments_to(self.text(index)).any(|start| self.text(start) == "require")
                && self.last_names(Vec::from_iter(Some(index..index + 1))).iter().any(|name| names.contains(name))
        };
        let calls = self.top_level().into_iter().filter(|&index| self.text(index) == "(");
        let mut arguments = calls.filter_map(|open| Some(self.outermost(open + 1..self.closer(open)?))).flatten();
        arguments.any(|index| matches!(self.text(index + 1), "," | ")") && !self.is_member(index) && is_lutest(index))
    }

    /// As in `return { test = lutest.test }`, `Kit.test = lutest.test` or `function Kit.test(name, body)`.
    fn offers_test(&self) -> bool {
        self.find("test").any(|index| {
            let is_field = index > 0 && matches!(self.text(index - 1), "{" | "," | ";" | ".");
            let is_lutests = self.text(index + 1) == "=" && self.is_at(index + 3, &[".", "test"]);
            is_field && is_lutests || index >= 3 && self.text(index - 3) == "function" && self.text(index - 1) == "."
        })
    }

    /// Whether the token at `index` begins a call such as `it("adds", function`.
    pub fn is_declaration(&self, index: usize) -> bool {
        DECLARING_CALLS.contains(&self.text(index))
            && self.text(index + 1) == "("
            && self.tokens.get(index + 2).is_some_and(|name| matches!(name.kind, Kind::String | Kind::AfterValues))
            && self.is_at(index + 3, &[",", "function"])
    }
}
