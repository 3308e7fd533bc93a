//! The format tokens of `DateTime`. Roblox documents their words for `en-us` alone.

use chrono::{DateTime, Utc};

/// A token, its `strftime` format, and how many characters of the result to keep. `YYYY` must come before `YY`, and so
/// on.
const NUMERIC: &[(&str, &str, usize)] = &[
    ("YYYY", "%Y", usize::MAX),
    ("YY", "%y", usize::MAX),
    ("MM", "%m", usize::MAX),
    ("M", "%-m", usize::MAX),
    ("DDDD", "%j", usize::MAX),
    ("DDD", "%-j", usize::MAX),
    ("DD", "%d", usize::MAX),
    ("D", "%-d", usize::MAX),
    ("d", "%w", usize::MAX),
    ("HH", "%H", usize::MAX),
    ("H", "%-H", usize::MAX),
    ("hh", "%I", usize::MAX),
    ("h", "%-I", usize::MAX),
    ("mm", "%M", usize::MAX),
    ("m", "%-M", usize::MAX),
    ("ss", "%S", usize::MAX),
    ("s", "%-S", usize::MAX),
    ("SSS", "%3f", 3),
    ("SS", "%3f", 2),
    ("S", "%3f", 1),
];

const ENGLISH: &[(&str, &str, usize)] = &[
    ("LTS", "%-I:%M:%S %p", usize::MAX),
    ("LT", "%-I:%M %p", usize::MAX),
    ("LLLL", "%A, %B %-d, %Y %-I:%M %p", usize::MAX),
    ("LLL", "%B %-d, %Y %-I:%M %p", usize::MAX),
    ("LL", "%B %-d, %Y", usize::MAX),
    ("L", "%m/%d/%Y", usize::MAX),
    ("llll", "%a, %b %-d, %Y %-I:%M %p", usize::MAX),
    ("lll", "%b %-d, %Y %-I:%M %p", usize::MAX),
    ("ll", "%b %-d, %Y", usize::MAX),
    ("l", "%-m/%-d/%Y", usize::MAX),
    ("MMMM", "%B", usize::MAX),
    ("MMM", "%b", usize::MAX),
    ("dddd", "%A", usize::MAX),
    ("ddd", "%a", usize::MAX),
    ("dd", "%a", 2),
    ("A", "%p", usize::MAX),
    ("a", "%P", usize::MAX),
];

/// `None` if the format needs words of a language other than American English.
pub fn format(time: DateTime<Utc>, format: &str, locale: &str) -> Option<String> {
    let is_english = locale.eq_ignore_ascii_case("en-us") || locale.eq_ignore_ascii_case("en");
    let (mut text, mut rest) = (String::new(), format);
    while let Some(first) = rest.chars().next() {
        let find = |tokens: &'static [(&str, &str, usize)]| tokens.iter().find(|(token, ..)| rest.starts_with(token));
        if let Some((literal, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            text.push_str(literal);
            rest = after;
        } else if find(ENGLISH).is_some() && !is_english {
            return None;
        } else if let Some(&(token, strftime, length)) = find(ENGLISH).or_else(|| find(NUMERIC)) {
            text.extend(time.format(strftime).to_string().chars().take(length));
            rest = &rest[token.len()..];
        } else {
            text.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    Some(text)
}
