//! An lcov tracefile.

use std::fmt::Write;

use crate::coverage::data::Coverage;
use crate::event::Totals;
use crate::report::plain_line;

pub fn write(coverage: &Coverage) -> String {
    let mut text = String::new();
    for (path, file) in coverage {
        let Totals { branches, functions, lines, .. } = file.totals();
        // lcov's tools refuse a record that has no lines.
        if lines.total == 0 {
            continue;
        }
        _ = writeln!(text, "TN:\nSF:{}", plain_line(path));
        for (name, site) in file.named_functions() {
            _ = writeln!(text, "FN:{},{}", site.span.start.line, plain_line(&name));
        }
        for (name, site) in file.named_functions() {
            _ = writeln!(text, "FNDA:{},{}", file.hits_at(site), plain_line(&name));
        }
        _ = writeln!(text, "FNF:{}\nFNH:{}", functions.total, functions.covered);
        let counts = file.lines();
        for (block, branch) in file.outline.branches.iter().enumerate() {
            let line = branch.span.start.line;
            for (arm, site) in branch.arms.iter().enumerate() {
                let is_reached = counts.get(&line) > Some(&0) || file.arms_of(branch).covered > 0;
                let hits = if is_reached { file.hits_at(site).to_string() } else { "-".into() };
                _ = writeln!(text, "BRDA:{line},{block},{arm},{hits}");
            }
        }
        _ = writeln!(text, "BRF:{}\nBRH:{}", branches.total, branches.covered);
        counts.iter().for_each(|(line, hits)| _ = writeln!(text, "DA:{line},{hits}"));
        _ = writeln!(text, "LF:{}\nLH:{}\nend_of_record", lines.total, lines.covered);
    }
    text
}
