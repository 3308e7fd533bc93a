//! Translating jest-roblox-cli's `jest.config` into our settings.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::Stakes::{Comfort, Verdict};
use super::jest_files::{as_list, read_merged};
use super::{Reader, Stakes, Translation, id, javascript, rojo_projects};
use crate::config::jest_options::OPTIONS;
use crate::config::{AUTO_PARALLEL, Problem, normalize};

/// Their key, and the setting that takes its value as it is.
const RENAMED: [(&str, &str, Stakes); 8] = [
    ("rojoProject", "rojo-project", Verdict),
    ("passWithNoTests", "pass-with-no-tests", Comfort),
    ("studioPath", "studio.path", Comfort),
    ("color", "report.color", Comfort),
    ("showLuau", "report.show-code", Comfort),
    ("silent", "report.silent", Comfort),
    ("verbose", "report.verbose", Comfort),
    ("coverageDirectory", "coverage.directory", Comfort),
];

/// They tune work that perilune does not do, or does by itself.
const NEEDLESS: [&str; 6] = ["$schema", "jestPath", "sourceMap", "coverageCache", "uploadCache", "port"];

/// A Script cannot be required, so their coverage of projects leaves it out.
const ENTRY_POINTS: [&str; 2] = ["**/*.client.*", "**/*.server.*"];

/// The keys under `test` mean the same as those beside it.
fn flatten(config: &Value) -> Map<String, Value> {
    let entries = [config, &config["test"]].into_iter().filter_map(Value::as_object).flatten();
    let entries = entries.filter(|(key, value)| !value.is_null() && (*key != "test" || !value.is_object()));
    entries.map(|(key, value)| (key.clone(), value.clone())).collect()
}

pub fn translate(reader: &Reader, file: &Path, into: &mut Translation) -> Result<(), Problem> {
    let (root, mut config) = (reader.root, flatten(&read_merged(reader, file)?));
    into.begin(reader.show(file));
    let listed = config.shift_remove("projects").map(as_list).unwrap_or_default();
    let mut shared = Map::new();
    for (key, value) in &config {
        if !add_to_project(&mut shared, key, value) {
            translate_key(root, key, value, &config, into)?;
        }
    }

    if !listed.is_empty() && !config.contains_key("collectCoverageFrom") {
        into.extend("projects", "coverage.exclude", &json!(ENTRY_POINTS), Verdict)?;
    }

    let mut projects = Vec::new();
    for entry in &listed {
        let mut project = shared.clone();
        let own = match entry {
            Value::String(path) if javascript::resolve(&root.join(path)).is_some() && path.contains("jest.config") => {
                let folder = Path::new(path).parent().unwrap_or(Path::new(""));
                project.insert("folder".into(), folder.to_string_lossy().into());
                flatten(&read_merged(reader, &javascript::resolve(&normalize(root, path)).unwrap_or_default())?)
            }
            Value::String(path) => {
                project.extend([("instance".into(), entry.clone()), ("name".into(), path.rsplit('/').next().into())]);
                Map::new()
            }
            Value::Object(_) => flatten(entry),
            _ => return into.report("`projects` must hold paths and objects", Verdict),
        };
        for (key, value) in own.iter().filter(|(key, value)| *key != "extends" || **value != true) {
            if ["extends", "coverageThreshold", "typecheck"].contains(&key.as_str()) {
                into.decline(&format!("projects.{key}"), Verdict)?;
            } else if !add_to_project(&mut project, key, value) {
                into.pass_over("projects.", key, value)?;
            }
        }
        projects.push(project);
    }
    if projects.is_empty() && !shared.is_empty() {
        projects.push(shared);
    }
    if projects.is_empty() { Ok(()) } else { into.set("test", "jest-projects", &json!(projects), Verdict) }
}

/// Says whether the key is one that each project may have for itself.
fn add_to_project(project: &mut Map<String, Value>, key: &str, value: &Value) -> bool {
    let list = || Value::from(as_list(value.clone()));
    let (name, value) = match key {
        "displayName" => ("name", value.get("name").unwrap_or(value).clone()),
        "outDir" => ("folder", value.clone()),
        "testMatch" | "include" => ("include", list()),
        "exclude" => ("exclude", list()),
        "testRegex" => ("include-patterns", list()),
        "testPathIgnorePatterns" => ("exclude-patterns", list()),
        "setupFiles" => ("setup-files", list()),
        "setupFilesAfterEnv" => ("setup-files-after-env", list()),
        "snapshotSerializers" => ("snapshot-serializers", list()),
        _ if OPTIONS.contains(&key) => {
            project.entry("options").or_insert(json!({}))[key] = value.clone();
            return true;
        }
        _ => return false,
    };
    project.insert(name.into(), value);
    true
}

/// A pattern that is a glob already, or a regular expression of plain text.
fn as_glob(pattern: &Value) -> Option<String> {
    let pattern = pattern.as_str()?.replace("<rootDir>", "");
    if pattern.contains("**") {
        return Some(pattern.trim_start_matches('/').into());
    }
    let (text, end) = pattern.strip_suffix('$').map_or((&*pattern, "*"), |text| (text, ""));
    let text = text.replace(".*", "*").replace("\\.", ".").replace("\\/", "/");
    let start = if text.starts_with('/') {
        "**"
    } else if text.starts_with('*') {
        ""
    } else {
        "*"
    };
    let end = if text.ends_with('*') { "" } else { end };
    (!text.contains(['\\', '(', '[', '{', '|', '^', '+', '?'])).then(|| format!("{start}{text}{end}"))
}

/// Keeps the names that are known here. Each may come as a list, with its options after it.
fn set_names(key: &str, setting: &str, value: &Value, into: &mut Translation) -> Result<(), Problem> {
    for entry in as_list(value.clone()) {
        if entry.get(1).is_some() {
            into.report(&format!("the options in `{key}` have no effect"), Comfort)?;
        }
        into.extend(key, setting, &json!([entry.get(0).unwrap_or(&entry)]), Comfort)?;
    }
    Ok(())
}

fn translate_key(
    root: &Path,
    key: &str,
    value: &Value,
    config: &Map<String, Value>,
    into: &mut Translation,
) -> Result<(), Problem> {
    let path_or = |default: &str| if *value == true { default.into() } else { value.clone() };
    let stakes_of_coverage = if config.contains_key("coverageThreshold") { Verdict } else { Comfort };
    match key {
        "placeFile" if config.contains_key("rojoProject") || !rojo_projects(root).is_empty() => {
            // It is often only the project's build, which a fresh clone lacks.
            let exists = value.as_str().is_none_or(|path| normalize(root, path).exists());
            if exists { into.set(key, "base-place", value, Verdict) } else { Ok(()) }
        }
        "placeFile" => into.set(key, "place", value, Verdict),
        "backend" if value == "auto" => Ok(()),
        "backend" => into.set(key, "escalate-to", value, Comfort),
        "universeId" => into.set(key, "cloud.universe-id", &id(value), Comfort),
        "placeId" => into.set(key, "cloud.place-id", &id(value), Comfort),
        "parallel" => into.set(
            key,
            "cloud.parallel",
            &if value == "auto" { AUTO_PARALLEL.get().into() } else { value.clone() },
            Comfort,
        ),
        "timeout" => {
            let seconds = value.as_f64().map_or_else(|| value.clone(), |time| (time / 1000.0).into());
            ["cloud.timeout", "studio.file-timeout"]
                .iter()
                .try_for_each(|setting| into.set(key, setting, &seconds, Comfort))
        }
        "gameOutput" | "outputFile" if *value == false => Ok(()),
        "gameOutput" => into.set(key, "report.game-output", &path_or("game-output.log"), Comfort),
        "outputFile" => into.set(key, "report.output-file", &path_or("jest-output.log"), Comfort),
        "coverageThreshold" => {
            let only_global = value.get("global").filter(|_| value.as_object().is_some_and(|table| table.len() == 1));
            into.set(key, "coverage.thresholds", only_global.unwrap_or(value), Verdict)
        }
        "collectCoverage" => into.set(key, "coverage.enabled", value, stakes_of_coverage),
        "formatters" => set_names(key, "report.formatters", value, into),
        "coverageReporters" => set_names(key, "coverage.reporters", value, into),
        "luauRoots" if config.contains_key("collectCoverageFrom") => Ok(()),
        "luauRoots" => into.set(key, "coverage.include", value, stakes_of_coverage),
        "workspace" => {
            for (name, value) in value.as_object().into_iter().flatten() {
                match &**name {
                    // `--workspace` reads these itself.
                    "root" | "packages" => {}
                    "outputFile" => into.set("workspace.outputFile", "workspace.output-file", value, Comfort)?,
                    "gameOutput" => into.set("workspace.gameOutput", "workspace.game-output", value, Comfort)?,
                    _ => into.pass_over("workspace.", name, value)?,
                }
            }
            Ok(())
        }
        "coveragePathIgnorePatterns" => match as_list(value.clone()).iter().map(as_glob).collect::<Option<Value>>() {
            Some(globs) => into.set(key, "coverage.exclude", &globs, stakes_of_coverage),
            None => {
                into.report(&format!("`{key}` cannot be honoured: write its patterns as globs"), stakes_of_coverage)
            }
        },
        "collectCoverageFrom" => into.set(key, "coverage.include", value, stakes_of_coverage),
        "typecheck" if value.is_object() => {
            for (name, value) in value.as_object().into_iter().flatten() {
                into.set(&format!("{key}.{name}"), &format!("typecheck.{name}"), value, Verdict)?;
            }
            Ok(())
        }
        "typecheck" => into.set(key, "typecheck.enabled", value, Verdict),
        "typecheckOnly" => into.set(key, "typecheck.only", value, Verdict),
        "typecheckTsconfig" => into.set(key, "typecheck.tsconfig", value, Verdict),
        "rootDir" if value.as_str().is_some_and(|path| normalize(root, path) == root) => Ok(()),
        _ if NEEDLESS.contains(&key) => Ok(()),
        _ => match RENAMED.iter().find(|(theirs, ..)| *theirs == key) {
            Some((_, setting, stakes)) => into.set(key, setting, value, *stakes),
            None => into.pass_over("", key, value),
        },
    }
}
