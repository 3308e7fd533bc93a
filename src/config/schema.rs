//! The JSON Schema of `perilune.toml`, found by asking the settings' own types what they would read.

use std::fmt;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::{Map, Value, json};

use super::{FILE_NAME, Settings};

pub fn schema() -> String {
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": FILE_NAME });
    if let (Some(schema), Value::Object(mut rest)) = (schema.as_object_mut(), describe(&[])) {
        schema.append(&mut rest);
    }
    format!("{schema:#}\n")
}

/// The step into a list's items.
const INSIDE: &str = "*";

fn describe(path: &[&'static str]) -> Value {
    let below = |step| describe(&[path, &[step]].concat());
    match Settings::deserialize(Probe(path)).err() {
        Some(Shape::Struct(fields)) => {
            let properties: Map<_, _> = fields.iter().map(|&field| (field.to_owned(), below(field))).collect();
            json!({ "type": "object", "additionalProperties": false, "properties": properties })
        }
        Some(Shape::List) => json!({ "type": "array", "items": below(INSIDE) }),
        Some(Shape::Choice(names)) => json!({ "enum": names }),
        Some(Shape::Plain(kind)) => json!({ "type": kind }),
        Some(Shape::Unknown) | None => json!({}),
    }
}

/// What a type asked for. It travels as the error, so that no value has to be made up.
#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
enum Shape {
    Struct(&'static [&'static str]),
    Choice(&'static [&'static str]),
    List,
    Plain(&'static str),
    Unknown,
}

impl de::Error for Shape {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Unknown
    }
}

/// Leads a type down a path of keys, and stops at its end.
struct Probe<'a>(&'a [&'static str]);

macro_rules! plain {
    ($kind:literal: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Shape> {
            Err(Shape::Plain($kind))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Probe<'_> {
    type Error = Shape;

    plain!("boolean": deserialize_bool);
    plain!("integer": deserialize_i32 deserialize_i64 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    plain!("number": deserialize_f32 deserialize_f64);
    plain!("string": deserialize_str deserialize_string);
    plain!("object": deserialize_map);
    forward_to_deserialize_any!(i8 i16 char bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Shape> {
        Err(Shape::Unknown)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        if self.0.is_empty() { Err(Shape::List) } else { visitor.visit_seq(self) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Shape> {
        if self.0.is_empty() { Err(Shape::Struct(fields)) } else { visitor.visit_map(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Shape> {
        Err(Shape::Choice(names))
    }
}

impl<'de> de::SeqAccess<'de> for Probe<'_> {
    type Error = Shape;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Shape> {
        de::MapAccess::next_value_seed(self, seed).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Probe<'_> {
    type Error = Shape;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Shape> {
        seed.deserialize(self.0[0].into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Shape> {
        seed.deserialize(Probe(&self.0[1..]))
    }
}
