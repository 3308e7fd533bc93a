//! Expected against received.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::style::{BAD, DIM, GOOD, Painted, plain_text};
use crate::event::Comparison;

const CONTEXT_LINES: usize = 4;
const MAX_LINES: usize = 200;
/// After this long, a diff is still right but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn render(comparison: &Comparison) -> Vec<String> {
    let (expected, received) = (plain_text(&comparison.expected) + "\n", plain_text(&comparison.received) + "\n");
    if expected == received {
        return vec![Painted(DIM, "Expected and received print the same, but are not the same value.").to_string()];
    }
    let mut lines =
        vec![Painted(GOOD, "- Expected").to_string(), Painted(BAD, "+ Received").to_string(), String::new()];
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&expected, &received);
    for (position, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        if position > 0 || hunk[0].old_range().start > 0 {
            lines.push(Painted(DIM, "  …").to_string());
        }
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let (style, sign) = match change.tag() {
                ChangeTag::Delete => (GOOD, '-'),
                ChangeTag::Insert => (BAD, '+'),
                ChangeTag::Equal => (DIM, ' '),
            };
            lines.push(Painted(style, format!("{sign} {}", change.value().trim_end_matches('\n'))).to_string());
        }
    }
    if lines.len() > MAX_LINES {
        let hidden = lines.split_off(MAX_LINES).len();
        lines.push(Painted(DIM, format!("  … and {hidden} more lines")).to_string());
    }
    lines
}
