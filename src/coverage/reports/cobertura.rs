//! Cobertura's XML, with a package for each folder and a class for each file.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use super::escape;
use crate::coverage::data::{Coverage, FileCoverage, totals_of};
use crate::event::{Ratio, Totals};

pub fn write(root: &Path, coverage: &Coverage) -> String {
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, file) in coverage {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        folders.entry(folder).or_default().push((name, path, file));
    }
    let totals @ Totals { lines, branches, .. } = totals_of(coverage.values());
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    _ = writeln!(
        xml,
        r#"<coverage {} lines-valid="{}" lines-covered="{}" branches-valid="{}" branches-covered="{}" timestamp="{}" version="{}">"#,
        rates(totals),
        lines.total,
        lines.covered,
        branches.total,
        branches.covered,
        chrono::Utc::now().timestamp_millis(),
        env!("CARGO_PKG_VERSION"),
    );
    _ = writeln!(xml, "<sources><source>{}</source></sources>\n<packages>", escape(&root.to_string_lossy()));
    for (folder, files) in folders {
        let totals = totals_of(files.iter().map(|(_, _, file)| *file));
        _ = writeln!(xml, r#"<package name="{}" {}><classes>"#, escape(&folder.replace('/', ".")), rates(totals));
        for (name, path, file) in files {
            _ = writeln!(
                xml,
                r#"<class name="{}" filename="{}" {}>"#,
                escape(name),
                escape(path),
                rates(file.totals())
            );
            class(&mut xml, file);
            xml.push_str("</class>\n");
        }
        xml.push_str("</classes></package>\n");
    }
    xml + "</packages>\n</coverage>\n"
}

fn rates(Totals { lines, branches, .. }: Totals) -> String {
    let [lines, branches] = [lines, branches].map(|ratio| ratio.percent() / 100.0);
    format!(r#"line-rate="{lines:.4}" branch-rate="{branches:.4}" complexity="0""#)
}

fn class(xml: &mut String, file: &FileCoverage) {
    xml.push_str("<methods>\n");
    for (name, site) in file.named_functions() {
        let (name, line, hits) = (escape(&name), site.span.start.line, file.hits_at(site));
        let rate = hits.min(1);
        _ = write!(
            xml,
            r#"<method name="{name}" signature="" line-rate="{rate}" branch-rate="{rate}" complexity="0">"#
        );
        _ = writeln!(xml, r#"<lines><line number="{line}" hits="{hits}"/></lines></method>"#);
    }
    xml.push_str("</methods>\n<lines>\n");
    let mut arms: BTreeMap<u32, Ratio> = BTreeMap::new();
    for branch in &file.outline.branches {
        let sum = arms.entry(branch.span.start.line).or_default();
        *sum = sum.plus(file.arms_of(branch));
    }
    for (line, hits) in file.lines() {
        let branch = arms.get(&line).map_or(r#""false""#.into(), |Ratio { covered, total }| {
            format!(r#""true" condition-coverage="{}% ({covered}/{total})""#, covered * 100 / total.max(&1))
        });
        _ = writeln!(xml, r#"<line number="{line}" hits="{hits}" branch={branch}/>"#);
    }
    xml.push_str("</lines>\n");
}
