//! Type-checks Luau files in strict mode: `luau-check DEFINITIONS FILE...`.
//!
//! The checker sees one file at a time. So each file is checked behind the modules that it
//! requires, each in a scope inside the last, where their values and exported types are in reach.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::{env, fs};

use luau_analyze::Checker;
use regex::{Captures, Regex};

static REQUIRE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?:local (\w+) = )?require\("(\.[^"]*)"\)"#).unwrap());
static EXPORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^export type (\w+)").unwrap());

#[derive(Default)]
struct Bundle {
    source: String,
    /// Each module so far, with the names of its exported types.
    modules: Vec<(PathBuf, Vec<String>)>,
}

impl Bundle {
    /// Returns the module's number, and the line of the bundle on which it begins.
    fn add(&mut self, file: &Path) -> (usize, usize) {
        let file = file.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        if let Some(number) = self.modules.iter().position(|(known, _)| *known == file) {
            return (number, 0);
        }
        let text = fs::read_to_string(&file).unwrap();
        let mut renames = Vec::new();
        let mut body = REQUIRE
            .replace_all(&text, |call: &Captures| {
                let (number, _) = self.add(&file.with_file_name(format!("{}.luau", &call[2])));
                let Some(local) = call.get(1).map(|local| local.as_str()) else { return format!("module{number}") };
                renames.extend(
                    self.modules[number]
                        .1
                        .iter()
                        .map(|name| (format!(r"\b{local}\.{name}\b"), format!("Module{number}{name}"))),
                );
                format!("local {local} = module{number}")
            })
            .into_owned();
        for (qualified, flat) in renames {
            body = Regex::new(&qualified).unwrap().replace_all(&body, flat).into_owned();
        }

        let (number, first_line) = (self.modules.len(), self.source.lines().count());
        let exports: Vec<_> = EXPORT.captures_iter(&text).map(|export| export[1].to_owned()).collect();
        self.source +=
            &EXPORT.replace_all(&body, "type $1").replace("\nreturn ", &format!("\nlocal module{number} = "));
        self.source.extend(exports.iter().map(|name| format!("type Module{number}{name} = {name}\n")));
        self.source += "do\n";
        self.modules.push((file, exports));
        (number, first_line)
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let (definitions, files) = arguments.split_first().expect("usage: luau-check DEFINITIONS FILE...");
    let mut checker = Checker::new().unwrap();
    checker.add_definitions(&fs::read_to_string(definitions).unwrap()).unwrap();

    let mut problems = 0;
    for file in files {
        if !fs::read_to_string(file).unwrap().starts_with("--!strict") {
            println!("{file}:1: the file must begin with --!strict");
            problems += 1;
        }
        let mut bundle = Bundle::default();
        let (_, first_line) = bundle.add(file.as_ref());
        let result = checker.check(&(bundle.source + &"end\n".repeat(bundle.modules.len()))).unwrap();
        assert!(!result.timed_out && !result.cancelled, "{file} was not checked to its end");
        for error in result.errors().into_iter().filter(|error| error.line as usize >= first_line) {
            println!("{file}:{}: {}", error.line as usize - first_line + 1, error.message);
            problems += 1;
        }
    }
    println!("luau-check: {} files, {problems} problems", files.len());
    ExitCode::from(u8::from(problems > 0))
}
