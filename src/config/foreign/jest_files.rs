//! Finding jest-roblox-cli's `jest.config`, and reading it with all that it extends.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Reader, data, javascript};
use crate::config::{Problem, normalize};

const EXTENSIONS: [&str; 12] =
    ["js", "ts", "mjs", "cjs", "mts", "cts", "json", "jsonc", "json5", "yaml", "yml", "toml"];

pub fn candidates(folder: &Path) -> impl Iterator<Item = PathBuf> {
    EXTENSIONS.iter().map(|extension| folder.join(format!("jest.config.{extension}")))
}

pub fn find(folder: &Path) -> Option<PathBuf> {
    candidates(folder).find(|file| file.is_file())
}

/// The one that a workspace's packages extend.
pub fn find_shared(folder: &Path) -> Option<PathBuf> {
    javascript::resolve(&folder.join("jest.shared"))
}

/// The config over all that it extends. `workspace.root` is made absolute.
pub fn read_merged(reader: &Reader, file: &Path) -> Result<Value, Problem> {
    read_extending(reader, file, &[])
}

fn read_extending(reader: &Reader, file: &Path, heirs: &[&Path]) -> Result<Value, Problem> {
    let problem = |message: String| Problem::new(format!("{}: {message}", reader.show(file)), "see docs/switching.md");
    if heirs.contains(&file) {
        return Err(problem("it extends itself".into()));
    }
    let (folder, mut config) = (file.parent().unwrap_or(file), reader.data(file)?);
    let table = config.as_object_mut().ok_or_else(|| problem("it must hold an object".into()))?;
    let bases = table.shift_remove("extends").map(as_list).unwrap_or_default();
    data::anchor(folder, &mut config, "/workspace/root");
    for base in bases {
        let path = base.as_str().map(|path| normalize(folder, path));
        let path = path.and_then(|path| javascript::resolve(&path).or_else(|| find(&path)));
        let path = path.ok_or_else(|| problem(format!("it extends {base}, which is not a file")))?;
        inherit(&mut config, read_extending(reader, &path, &[heirs, &[file]].concat())?);
    }
    Ok(config)
}

/// As c12 merges: objects key by key, and lists by joining them.
fn inherit(own: &mut Value, base: Value) {
    match (own, base) {
        (Value::Object(own), Value::Object(base)) => {
            base.into_iter().for_each(|(key, value)| inherit(own.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(own), Value::Array(mut base)) => {
            base.retain(|item| !own.contains(item));
            own.append(&mut base);
        }
        (own @ Value::Null, base) => *own = base,
        _ => {}
    }
}

pub fn as_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        item => vec![item],
    }
}
