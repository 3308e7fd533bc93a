//! JSON to Luau values, each pushed as it is read, with no tree in between.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Lua, Nil};

/// Where the libraries that read JSON differ.
pub trait Reading: Copy {
    /// A key that matters even when its value is null, which a table cannot show.
    const MARK: Option<&str> = None;

    fn push_null(self, lua: &Lua) {
        lua.push(Nil);
    }

    /// May change or replace an object's table, which is on top of the stack.
    fn finish_object(self, _lua: &Lua, _table: i32, _has_mark: bool) {}
}

impl Lua {
    pub fn push_json(&self, text: &[u8], reading: impl Reading) -> serde_json::Result<()> {
        let mut reader = serde_json::Deserializer::from_str(str::from_utf8(text).map_err(serde::de::Error::custom)?);
        self.push_deserialized(&mut reader, reading)?;
        reader.end()
    }

    pub fn push_deserialized<'de, D: Deserializer<'de>>(&self, from: D, reading: impl Reading) -> Result<(), D::Error> {
        Push(self, reading).deserialize(from)
    }
}

#[derive(Clone, Copy)]
struct Push<'a, R>(&'a Lua, R);

impl<'de, R: Reading> DeserializeSeed<'de> for Push<'_, R> {
    type Value = ();
    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! visit_plain_values {
    ($($method:ident($type:ty) => $convert:expr),*) => {$(
        fn $method<E>(self, value: $type) -> Result<(), E> {
            self.0.push($convert(value));
            Ok(())
        }
    )*};
}

impl<'de, R: Reading> Visitor<'de> for Push<'_, R> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    visit_plain_values!(
        visit_bool(bool) => bool::from,
        visit_i64(i64) => i64::from,
        visit_u64(u64) => |number| number as f64,
        visit_f64(f64) => f64::from,
        visit_str(&str) => str::as_bytes
    );

    fn visit_unit<E>(self) -> Result<(), E> {
        self.1.push_null(self.0);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (table, mut length) = (self.0.push_table(items.size_hint().unwrap_or(0), 0), 0);
        while items.next_element_seed(self)?.is_some() {
            length += 1;
            self.0.set_item(table, length);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<(), A::Error> {
        let Self(lua, reading) = self;
        let (table, mut has_mark) = (lua.push_table(0, pairs.size_hint().unwrap_or(4)), false);
        while pairs.next_entry_seed(self, self)?.is_some() {
            let key = table + 1;
            has_mark |= R::MARK.is_some_and(|mark| {
                lua.byte_length(key) == mark.len() && lua.read::<String>(key).is_some_and(|key| key == mark)
            });
            lua.set_pair(table);
        }
        reading.finish_object(lua, table, has_mark);
        Ok(())
    }
}
