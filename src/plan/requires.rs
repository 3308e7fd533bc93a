//! Which module each `require` in a script loads, as far as its text says.
//!
//! Only two forms count as naming a module: one whole string, and a path through the tree in which every step is
//! written out, such as `Shared.Shop:WaitForChild("Coins")`. Any other `require` could load anything.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::syntax::{Code, Kind, Token};

const LOADERS: [&str; 2] = ["require", "requireActual"];
const TREE_ROOTS: [&str; 3] = ["script", "game", "workspace"];
/// Each gives an instance of the name that it is given.
const LOOKUPS: [&str; 4] = ["WaitForChild", "FindFirstChild", "FindFirstAncestor", "GetService"];

pub enum Target<'a> {
    /// The string in `require("./Coins")`.
    Path(Cow<'a, str>),
    /// The last step of a path through the tree: a child's name, or `Parent`.
    Instance(Cow<'a, str>),
    Unknown,
}

pub fn targets<'a>(code: &Code<'a>) -> Vec<Target<'a>> {
    let is_loader = |index: &usize| LOADERS.contains(&code.text(*index));
    let calls: Vec<_> = (0..code.tokens.len()).filter(is_loader).map(|index| code.arguments(index)).collect();
    let instances = if calls.is_empty() { FxHashSet::default() } else { variables_in_tree(code) };
    let target = |argument: &[Token<'a>]| {
        if let Some(text) = argument.first()?.string() {
            return is_only_a_cast(&argument[1..]).then_some(Target::Path(text));
        }
        let (last_step, rest) = follow_steps(&argument[1..]);
        // An ObjectValue may point anywhere.
        let last_step = last_step.filter(|name| name != "Value")?;
        (instances.contains(argument[0].text) && is_only_a_cast(rest)).then_some(Target::Instance(last_step))
    };
    calls.into_iter().map(|argument| argument.and_then(target).unwrap_or(Target::Unknown)).collect()
}

fn is_only_a_cast(tokens: &[Token]) -> bool {
    matches!(tokens, [] | [Token { text: "::", .. }, _])
}

/// Passes over the steps such as `.Shop` that `tokens` start with. Gives the last one's name, and what follows.
fn follow_steps<'a, 't>(mut tokens: &'t [Token<'a>]) -> (Option<Cow<'a, str>>, &'t [Token<'a>]) {
    let mut last_step = None;
    loop {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
        let (name, length) = match [0, 1, 2, 3, 4, 5, 6].map(text) {
            [".", name, ..] if !name.is_empty() => (Some(name.into()), 2),
            ["[", _, "]", ..] => (tokens[1].string(), 3),
            [":", method, "(", _, ")", ..] if LOOKUPS.contains(&method) => (tokens[3].string(), 5),
            [":", method, "(", _, ",", _, ")"] if LOOKUPS.contains(&method) => (tokens[3].string(), 7),
            _ => (None, 0),
        };
        if name.is_none() {
            return (last_step, tokens);
        }
        (last_step, tokens) = (name, &tokens[length..]);
    }
}

/// The variables that can only hold an instance. In a table, a field need not be called what its module is.
fn variables_in_tree<'a>(code: &Code<'a>) -> FxHashSet<&'a str> {
    let (mut paths, mut others) = (Vec::new(), FxHashSet::default());
    let mut index = 0;
    while index < code.tokens.len() {
        if let Some((variable, root, length)) = declared_path(&code.tokens[index..]) {
            paths.push((variable, root));
            index += length;
        } else {
            others.extend(names_bound_at(code, index));
            index += 1;
        }
    }
    let mut variables: FxHashSet<_> = paths.iter().map(|(variable, _)| *variable).chain(TREE_ROOTS).collect();
    variables.retain(|variable| !others.contains(variable));
    while let Some((variable, _)) = paths.iter().find(|(it, root)| variables.contains(it) && !variables.contains(root))
    {
        variables.remove(variable);
    }
    variables
}

/// For a statement such as `local Shop = Shared.Shop`: the variable, the path's root, and the number of tokens.
fn declared_path<'a>(tokens: &[Token<'a>]) -> Option<(&'a str, &'a str, usize)> {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let root = match [0, 2, 4].map(text) {
        ["local", "=", _] => 3,
        ["local", ":", "="] => 5,
        _ => return None,
    };
    let (_, mut rest) = follow_steps(tokens.get(root + 1..)?);
    if let [Token { text: "::", .. }, _, after_cast @ ..] = rest {
        rest = after_cast;
    }
    let is_over = |next: &Token| next.text == ";" || next.kind == Kind::Word && !matches!(next.text, "and" | "or");
    rest.first().is_none_or(is_over).then(|| (text(1), text(root), tokens.len() - rest.len()))
}

/// The variables that the token at `index` declares or assigns to. It may give other words too.
fn names_bound_at<'a>(code: &Code<'a>, index: usize) -> Vec<&'a str> {
    let after = code.tokens[index + 1..].iter();
    match code.text(index) {
        "for" => after.map(|token| token.text).take_while(|text| !matches!(*text, "in" | "=")).collect(),
        "function" => {
            let opener = (index..code.tokens.len()).find(|&index| code.text(index) == "(").unwrap_or(index);
            (opener..code.closer(opener).unwrap_or(opener)).map(|index| code.text(index)).collect()
        }
        "local" => {
            let line = code.tokens[index].span.start.line;
            let declaration =
                after.take_while(|token| token.span.start.line == line && !matches!(token.text, "=" | "("));
            declaration.map(|token| token.text).collect()
        }
        // Back over the list in `a, b.c = ...`.
        "=" => {
            let mut names = Vec::new();
            for name in (0..index).rev().step_by(2) {
                if !code.is_member(name) {
                    names.push(code.text(name));
                }
                if name == 0 || !matches!(code.text(name - 1), "," | ".") {
                    break;
                }
            }
            names
        }
        _ => Vec::new(),
    }
}
