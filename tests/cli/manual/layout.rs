//! The tables in `docs/architecture.md` are the rule for which folder may use which.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use super::pages::{self, Page, captures, files_in, read, root};

const LUAU_FOLDERS: [&str; 5] = ["harness", "lib", "plugin", "probe", "runtime"];

fn architecture() -> Page {
    Page::load("docs/architecture.md".into())
}

/// The first cell of each row of the table under a heading.
fn first_cells(heading: &str) -> Vec<String> {
    let prose = architecture().prose;
    let section = prose.split_once(heading).unwrap().1.split("\n## ").next().unwrap();
    captures(r"(?m)^\| (`[^|]+) \|", section).into_iter().map(str::to_owned).collect()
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
    let cells = first_cells("## The parts").join(" ");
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

/// A file's path, its row in the table of layers, and its code, less the comments.
type EngineFile = (String, usize, String);

/// The row of each layer, and the engine's files.
fn engine_files() -> (BTreeMap<String, usize>, Vec<EngineFile>) {
    let rows = first_cells("## The engine's layers");
    let names = |(row, cell): (usize, &String)| {
        Vec::from_iter(captures(r"`(\w+)", cell).into_iter().map(|name| (name.to_owned(), row)))
    };
    let row_of = BTreeMap::from_iter(rows.iter().enumerate().flat_map(names));
    let files = files_in("src/engine", ".rs").into_iter().filter(|file| !file.ends_with("/tests.rs")).map(|file| {
        let layer = file.split('/').nth(2).unwrap().trim_end_matches(".rs");
        let row = *row_of.get(layer).unwrap_or_else(|| panic!("the table of layers lacks {file}"));
        let code = read(&file).lines().filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n");
        (file, row, code)
    });
    let files = files.collect();
    (row_of, files)
}

#[test]
fn no_import_points_up_inside_the_engine() {
    let (row_of, files) = engine_files();
    for (file, row, code) in files.iter().filter(|(_, row, _)| *row > 0) {
        // From the `mod.rs` of a layer, `super` is the engine.
        let is_layer_root = file.ends_with("/mod.rs") && file.matches('/').count() == 3;
        let prefix = if is_layer_root { "(?:crate::engine|super)" } else { "crate::engine" };
        let paths = captures(&format!(r"\b{prefix}::(\w+|\{{[^}}]+)"), code).into_iter().flat_map(|it| it.split(','));
        for used in paths.filter_map(|path| path.trim_start_matches('{').trim().split("::").next()) {
            // Whatever is no layer is something that `engine/mod.rs` holds or exports.
            assert!(row_of.get(used).is_some_and(|used| used >= row), "{file} uses {used}, which is above it");
        }
    }
}

/// Any layer may add methods to `Scope` or `Tree`, and calling one needs no import.
#[test]
fn no_method_call_points_up_inside_the_engine() {
    let (_, files) = engine_files();
    let mut lowest_row = BTreeMap::new();
    for (_, row, code) in &files {
        for block in captures(r"(?ms)^impl(?:<'a>)? (?:Scope|Tree|World|Template)\b(.*?)^\}", code) {
            for method in captures(r"\bfn (\w+)", block) {
                lowest_row.entry(method).and_modify(|lowest| *lowest = *row.max(lowest)).or_insert(*row);
            }
        }
    }
    assert!(lowest_row.contains_key("move_instance"), "no method was found");
    // A scope is also the Luau stack.
    let stack = String::from_iter(files_in("src/vm", ".rs").iter().map(|file| read(file)));
    let receivers = r"(?:\b(?:scope|self|server|client|realm|sender|receiver|tree|world|template)|\(\))\s*\.(\w+)\(";
    for (file, row, code) in &files {
        let is_own = |method: &&str| [code, &stack].iter().any(|code| code.contains(&format!("fn {method}(")));
        for method in captures(receivers, code).into_iter().filter(|method| !is_own(method)) {
            // `join` is also a method of every list.
            let is_above = method != "join" && lowest_row.get(method).is_some_and(|defined| defined < row);
            assert!(!is_above, "{file} calls {method}, which only a layer above it defines");
        }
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
