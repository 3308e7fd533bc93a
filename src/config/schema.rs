//! The JSON Schema of `perilune.toml`, which gives editors completion and hover text.
//!
//! It is derived from the settings' own types. A field's doc comment is its description, so it is written for users,
//! and says what happens "by default" if there is no default value to show.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::Settings;

pub fn schema() -> String {
    let generator = SchemaSettings::draft07()
        .with(|options| options.inline_subschemas = true)
        .with_transform(RecursiveTransform(remove_nulls))
        .with_transform(RecursiveTransform(remove_traces_of_rust))
        .into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Settings>().to_value())
}

/// For an enum with `serde` aliases, which the derive leaves out.
pub(super) fn with_aliases(aliases: &'static [&str]) -> impl FnMut(&mut Schema) {
    move |schema| {
        if let Some(Value::Array(values)) = schema.get_mut("enum") {
            values.extend(aliases.iter().copied().map(Value::from));
        }
    }
}

/// TOML has no null: an optional setting is left out instead.
fn remove_nulls(schema: &mut Schema) {
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = &mut choices[..] {
            let only = std::mem::take(only);
            schema.remove("anyOf");
            for (key, value) in only {
                schema.ensure_object().entry(key).or_insert(value);
            }
        }
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            let only = only.clone();
            schema.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    // A table's default is only that of each of its keys.
    if schema.get("default").is_some_and(Value::is_null) || schema.get("properties").is_some() {
        schema.remove("default");
    }
}

/// Formats such as `uint64`, which validators do not know, and the line breaks of doc comments.
fn remove_traces_of_rust(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
