//! JSON, YAML and TOML to Luau values. Null becomes nil.

use std::error::Error;

use yaml_rust2::{Yaml, YamlLoader};

use super::Format;
use crate::vm::{Lua, Nil, Reading, ToLua};

#[derive(Clone, Copy)]
struct Plain;

impl Reading for Plain {}

pub fn push(lua: &Lua, format: Format, bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    let text = str::from_utf8(bytes)?;
    match format {
        Format::Json => lua.push_json(bytes, Plain)?,
        Format::Jsonc => {
            lua.push_deserialized(
                jsonc_parser::parse_to_serde_value::<serde_json::Value>(text, &Default::default())?,
                Plain,
            )?;
        }
        Format::Toml => push_toml(lua, toml::Value::Table(text.parse()?)),
        Format::Yaml => push_yaml(lua, YamlLoader::load_from_str(text)?.into_iter().next().unwrap_or(Yaml::Null))?,
    }
    Ok(())
}

fn push_toml(lua: &Lua, value: toml::Value) {
    match value {
        toml::Value::String(text) => lua.push(text),
        toml::Value::Integer(number) => lua.push(number),
        toml::Value::Float(number) => lua.push(number),
        toml::Value::Boolean(flag) => lua.push(flag),
        toml::Value::Datetime(date) => lua.push(date.to_string()),
        toml::Value::Array(items) => lua.push(items.into_iter().map(Toml).collect::<Vec<_>>()),
        toml::Value::Table(pairs) => {
            let table = lua.push_table(0, pairs.len());
            pairs.into_iter().for_each(|(key, value)| lua.set_field(table, key, Toml(value)));
        }
    }
}

struct Toml(toml::Value);

impl ToLua for Toml {
    fn push_onto(self, lua: &Lua) {
        push_toml(lua, self.0);
    }
}

fn push_yaml(lua: &Lua, value: Yaml) -> Result<(), &'static str> {
    match value {
        Yaml::Real(_) => lua.push(value.as_f64()),
        Yaml::Integer(number) => lua.push(number),
        Yaml::String(text) => lua.push(text),
        Yaml::Boolean(flag) => lua.push(flag),
        Yaml::Null => lua.push(Nil),
        Yaml::Alias(_) | Yaml::BadValue => return Err("a value does not fit its tag, or refers to itself"),
        Yaml::Array(items) => {
            let table = lua.push_table(items.len(), 0);
            for (item, position) in items.into_iter().zip(1..) {
                push_yaml(lua, item)?;
                lua.set_item(table, position);
            }
        }
        Yaml::Hash(pairs) => {
            let table = lua.push_table(0, pairs.len());
            for (key, value) in pairs {
                push_yaml(lua, key)?;
                push_yaml(lua, value)?;
                lua.set_pair(table);
            }
        }
    }
    Ok(())
}
