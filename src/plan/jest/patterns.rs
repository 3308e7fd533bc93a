//! The patterns in a `jest.config`, which are JavaScript's regular expressions and micromatch's globs.

use regress::Regex;

/// Tried in order, and the last that matches decides. One that starts with `!` takes paths away.
pub struct Patterns(Vec<(Regex, bool)>);

impl Patterns {
    pub fn from_regexes(patterns: &[String]) -> Result<Self, String> {
        patterns.iter().map(|pattern| Ok((compile(pattern, pattern)?, true))).collect::<Result<_, _>>().map(Self)
    }

    pub fn from_globs(globs: &[String]) -> Result<Self, String> {
        let compile = |glob: &String| {
            let negated = glob.strip_prefix('!').filter(|rest| !rest.starts_with('('));
            let path = negated.unwrap_or(glob).replace("<rootDir>", "**");
            Ok((compile(&format!("^{}$", translate(&path)), glob)?, negated.is_none()))
        };
        globs.iter().map(compile).collect::<Result<_, _>>().map(Self)
    }

    pub fn matches(&self, path: &str) -> bool {
        let last = self.0.iter().rfind(|(regex, _)| regex.find(path).is_some());
        let only_takes_away = || !self.0.is_empty() && self.0.iter().all(|(_, keeps)| !keeps);
        last.map_or_else(only_takes_away, |(_, keeps)| *keeps)
    }
}

fn compile(regex: &str, written: &str) -> Result<Regex, String> {
    Regex::new(regex).map_err(|error| format!("\"{written}\" is not a valid pattern: {error}"))
}

fn translate(glob: &str) -> String {
    // What ends each group that is open.
    let (mut regex, mut closers, mut rest) = (String::new(), Vec::new(), glob);
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        let is_in_braces = closers.last() == Some(&"}");
        match letter {
            '?' | '*' | '+' | '@' | '!' if rest[1..].starts_with('(') => {
                let (opener, closer) = match letter {
                    '?' => ("(?:", ")?"),
                    '*' => ("(?:", ")*"),
                    '+' => ("(?:", ")+"),
                    '@' => ("(?:", ")"),
                    _ => ("(?!(?:", ")(?:[./]|$))[^/]*"),
                };
                regex.push_str(opener);
                closers.push(closer);
                length = 2;
            }
            '*' if rest.starts_with("**/") => (regex, length) = (regex + "(?:.*/)?", 3),
            '*' if rest.starts_with("**") => (regex, length) = (regex + ".*", 2),
            '*' => regex.push_str("[^/]*"),
            '?' => regex.push_str("[^/]"),
            '(' | '{' => {
                regex.push_str("(?:");
                closers.push(if letter == '{' { "}" } else { ")" });
            }
            ')' | '}' if !closers.is_empty() => regex.push_str(&closers.pop().unwrap_or_default().replace('}', ")")),
            ',' if is_in_braces => regex.push('|'),
            '|' if !closers.is_empty() => regex.push('|'),
            '[' if rest.contains(']') => {
                length = rest.find(']').unwrap_or_default() + 1;
                regex.push_str(&rest[..length].replacen("[!", "[^", 1));
            }
            _ => regex.push_str(&regress::escape(&rest[..length])),
        }
        rest = &rest[length..];
    }
    regex
}
