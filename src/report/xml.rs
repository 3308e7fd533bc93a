//! Text that stays text in XML and HTML.

use super::plain_line;

/// For text with no control characters. XML has no way to write U+FFFE and U+FFFF.
pub fn escape(plain: &str) -> String {
    let text = plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace('\u{fffe}', "\\xEF\\xBF\\xBE").replace('\u{ffff}', "\\xEF\\xBF\\xBF")
}

/// One line, which may also stand in a quoted attribute.
pub fn attribute(text: &str) -> String {
    escape(&plain_line(text))
}
