//! Luau values to JSON, YAML and TOML. Keys are sorted, and a table with a first item is a list.

use std::error::Error;

use glam::Vec3;
use serde::ser::{Error as _, Serialize, SerializeMap, SerializeSeq, Serializer};
use yaml_rust2::{Yaml, YamlEmitter};

use super::Format;
use crate::engine::Scope;
use crate::vm::{self, Kind, Lua, fail};

const MAX_DEPTH: usize = 1000;

pub fn encode(lua: &Lua, format: Format, index: i32, is_pretty: bool) -> Result<Vec<u8>, Box<dyn Error>> {
    let value = Slot { lua, index, outer: None };
    Ok(match format {
        Format::Json | Format::Jsonc if is_pretty => serde_json::to_vec_pretty(&value)?,
        Format::Json | Format::Jsonc => serde_json::to_vec(&value)?,
        Format::Toml if is_pretty => toml::to_string_pretty(&value)?.into(),
        Format::Toml => toml::to_string(&value)?.into(),
        Format::Yaml => {
            let mut text = String::new();
            YamlEmitter::new(&mut text).dump(&value.to_yaml().map_err(|error| error.into_message(lua))?)?;
            format!("{}\n", text.trim_start_matches("---\n")).into()
        }
    })
}

struct Slot<'a> {
    lua: &'a Lua,
    index: i32,
    /// The table that it is in.
    outer: Option<&'a Slot<'a>>,
}

impl Serialize for Slot<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { lua, index, .. } = *self;
        match lua.kind(index) {
            Kind::Nil => serializer.serialize_unit(),
            Kind::Boolean => serializer.serialize_bool(lua.is_truthy(index)),
            Kind::Number => match lua.read::<f64>(index).unwrap_or_default() {
                number if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
                    serializer.serialize_i64(number as i64)
                }
                number => serializer.serialize_f64(number),
            },
            Kind::String => serializer.serialize_str(&self.text(index).map_err(S::Error::custom)?),
            Kind::Vector => lua.read::<Vec3>(index).unwrap_or_default().to_array().serialize(serializer),
            Kind::Table => {
                self.refuse_endless().map_err(S::Error::custom)?;
                if lua.length(index) > 0 { self.list(serializer) } else { self.map(serializer) }
            }
            _ => Err(S::Error::custom(format!("a {} is not data", lua.type_name(index)))),
        }
    }
}

impl Slot<'_> {
    /// Unlike the other formats, YAML has keys of any type, and numbers that are not finite.
    fn to_yaml(&self) -> vm::Result<Yaml> {
        let Self { lua, index, .. } = *self;
        match (lua.kind(index), lua.read::<f64>(index)) {
            (Kind::Table, _) => self.refuse_endless().or_else(fail)?,
            (Kind::String, _) => return self.text(index).map(Yaml::String).or_else(fail),
            (_, Some(number)) if number.is_nan() => return Ok(Yaml::Real(".nan".into())),
            (_, Some(number)) if number.is_infinite() => {
                return Ok(Yaml::Real(number.to_string().replace("inf", ".inf")));
            }
            // Any other value is written as it is in JSON.
            _ => return serde_json::to_string(self).map(Yaml::Real).or_else(|error| fail(error.to_string())),
        }
        let (mut items, mut pairs) = (Vec::new(), Vec::new());
        for position in 1..=lua.length(index) {
            items.push(self.inner(lua.push_item(index, position)).to_yaml()?);
            lua.pop(1);
        }
        if !items.is_empty() {
            return Ok(Yaml::Array(items));
        }
        lua.for_each(index, |key, value| {
            pairs.push((self.inner(key).to_yaml()?, self.inner(value).to_yaml()?));
            Ok(())
        })?;
        pairs.sort_unstable();
        Ok(Yaml::Hash(pairs.into_iter().collect()))
    }

    fn text(&self, index: i32) -> Result<String, &'static str> {
        String::from_utf8(self.lua.read(index).unwrap_or_default()).map_err(|_| "a string is not valid UTF-8")
    }

    fn refuse_endless(&self) -> Result<(), String> {
        Scope::of(self.lua).and_then(|scope| scope.check_limits()).map_err(|error| error.into_message(self.lua))?;
        let identity = self.lua.identity(self.index);
        for (depth, outer) in std::iter::successors(self.outer, |slot| slot.outer).enumerate() {
            if self.lua.identity(outer.index) == identity {
                return Err("a table contains itself".into());
            } else if depth == MAX_DEPTH {
                return Err(format!("tables are nested more than {MAX_DEPTH} deep"));
            }
        }
        Ok(())
    }

    fn inner(&self, index: i32) -> Slot<'_> {
        Slot { lua: self.lua, index, outer: Some(self) }
    }

    fn list<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let length = self.lua.length(self.index);
        let mut list = serializer.serialize_seq(Some(length as usize))?;
        for position in 1..=length {
            list.serialize_element(&self.inner(self.lua.push_item(self.index, position)))?;
            self.lua.pop(1);
        }
        list.end()
    }

    fn map<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (lua, mut keys) = (self.lua, Vec::new());
        let listed = lua.for_each(self.index, |key, _| {
            if lua.kind(key) != Kind::String {
                return fail(format!("a key is a {}, and not a string", lua.type_name(key)));
            }
            keys.push(self.text(key).or_else(fail)?);
            Ok(())
        });
        listed.map_err(|error| S::Error::custom(error.into_message(lua)))?;
        keys.sort_unstable();
        let mut map = serializer.serialize_map(Some(keys.len()))?;
        for key in &keys {
            map.serialize_entry(key, &self.inner(lua.push_field(self.index, &**key)))?;
            lua.pop(1);
        }
        map.end()
    }
}
