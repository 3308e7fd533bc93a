//! The table in `docs/architecture.md` is the rule for which folder may use which.

use std::path::{Component, Path};

use super::pages::{self, Page, captures, files_in, read, root};

const LUAU_FOLDERS: [&str; 5] = ["harness", "lib", "plugin", "probe", "runtime"];

fn architecture() -> Page {
    Page::load("docs/architecture.md".into())
}

/// `src/vm` for `src/vm/stack.rs`, `src/hashes` for `src/hashes.rs`, and `lib` for `lib/jest/each.luau`.
fn part_of(path: &str) -> String {
    let depth = if path.starts_with("src/") { 2 } else { 1 };
    path.trim_end_matches(".rs").split('/').take(depth).collect::<Vec<_>>().join("/")
}

fn required_file(caller: &str, target: &str) -> String {
    let (path, mut parts) = (Path::new(caller).with_file_name(target), Vec::new());
    for part in path.components() {
        match part {
            Component::Normal(name) => parts.push(name.to_string_lossy()),
            Component::ParentDir => _ = parts.pop(),
            _ => {}
        }
    }
    parts.join("/")
}

#[test]
fn a_folder_uses_only_those_listed_below_it() {
    let prose = architecture().prose;
    let cells = captures(r"(?m)^\| (`[^|]+) \|", &prose).join(" ");
    let order: Vec<_> = captures("`([^`]+)`", &cells).into_iter().map(part_of).collect();
    let rank = |path: &str| {
        order.iter().position(|part| *part == part_of(path)).unwrap_or_else(|| panic!("the table lacks {path}"))
    };
    let check = |file: &str, used: Vec<String>| {
        let own = rank(file);
        used.iter().for_each(|used| assert!(own <= rank(used), "{file} uses {used}, which is listed above it"));
    };
    for file in files_in("src", ".rs").iter().filter(|file| !["src/lib.rs", "src/main.rs"].contains(&file.as_str())) {
        let source = read(file);
        assert!(!source.contains("super::super"), "{file} should name what it uses from `crate::`");
        let paths = captures(r"\bcrate::(\w+|\{[^}]+)", &source).into_iter().flat_map(|it| it.split(','));
        let modules = paths.filter_map(|path| path.trim_start_matches('{').trim().split("::").next());
        check(file, modules.filter(|it| !it.is_empty()).map(|module| format!("src/{module}")).collect());
    }
    for file in LUAU_FOLDERS.iter().flat_map(|folder| files_in(folder, ".luau")) {
        let source = read(&file);
        check(&file, captures(r#"require\("(\.[^"]+)"#, &source).iter().map(|it| required_file(&file, it)).collect());
    }
}

#[test]
fn every_path_that_it_names_exists() {
    let sources = pages::files_in("src", "");
    for span in architecture().spans() {
        if span.contains(['/', '.']) && !span.contains([' ', '@', '*']) && (span.contains('/') || span.ends_with(".rs"))
        {
            let is_below_src = sources.iter().any(|path| path.ends_with(&format!("/{}", span.trim_end_matches('/'))));
            assert!(is_below_src || root().join(&span).exists(), "there is no {span}");
        }
    }
}
