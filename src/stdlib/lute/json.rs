//! Reading JSON for `@std/json`, which keeps `null`, and tells objects from arrays.

use crate::vm::{Error, Lua, Reading, Result, Ret};

const NULL: i32 = 2;
const OBJECT_METATABLE: i32 = 3;

/// Takes the text, the value that stands for `null`, and the metatable of objects.
pub fn decode(lua: &Lua) -> Result<Ret> {
    lua.push_json(lua.arg(1)?, Marked).map_err(|error| Error::Message(format!("JSON error - {error}")))?;
    Ok(Ret::Values(1))
}

#[derive(Clone, Copy)]
struct Marked;

impl Reading for Marked {
    fn push_null(self, lua: &Lua) {
        lua.push_copy(NULL);
    }

    fn finish_object(self, lua: &Lua, table: i32, _: bool) {
        lua.push_copy(OBJECT_METATABLE);
        lua.set_metatable(table);
    }
}
