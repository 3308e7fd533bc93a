//! Arguments on their way through a signal or a bindable. Tables are copied as Roblox's
//! `scripting/events/bindable` page describes, and each receiver gets a copy of its own.

use std::rc::Rc;

use super::tree::Instance;
use super::value::{Text, Value};
use crate::engine::core::walk::Walk;
use crate::engine::core::world::Scope;
use crate::vm::{Kind, Lua, Ref, Result, ToLua, fail};

/// Deeper tables would exhaust the native stack.
const MAX_DEPTH: usize = 300;

#[derive(Clone)]
pub enum Payload {
    Value(Value),
    Array(Vec<Payload>),
    Dictionary(Vec<(Text, Payload)>),
    Buffer(Vec<u8>),
    /// A function, thread or signal, which is passed on as it is.
    Reference(Rc<Ref>),
}

impl<T: Into<Value>> From<T> for Payload {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

impl Payload {
    /// A table with these fields.
    pub fn dictionary<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Dictionary(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// Whether this value `is_wanted`, or is a table with such a value inside.
    pub fn holds(&self, is_wanted: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Array(items) => items.iter().any(|item| item.holds(is_wanted)),
            Self::Dictionary(entries) => entries.iter().any(|(_, value)| value.holds(is_wanted)),
            _ => is_wanted(self),
        }
    }
}

impl ToLua for &Payload {
    fn push_onto(self, lua: &Lua) {
        match self {
            Payload::Value(value) => lua.push(value),
            Payload::Array(items) => lua.push(items.iter().collect::<Vec<_>>()),
            Payload::Dictionary(entries) => {
                let table = lua.push_table(0, entries.len());
                entries.iter().for_each(|(key, value)| lua.set_field(table, &**key, value));
            }
            Payload::Buffer(bytes) => lua.push_buffer(bytes),
            Payload::Reference(value) => lua.push(&**value),
        }
    }
}

/// Pushes each payload, and returns how many there are.
pub fn push_all(lua: &Lua, payloads: &[Payload]) -> i32 {
    payloads.iter().for_each(|payload| lua.push(payload));
    payloads.len() as i32
}

/// Copies the call's arguments from `first` on.
pub fn copy_args(scope: &Scope, first: i32) -> Result<Vec<Payload>> {
    let mut walk = Walk::new(scope);
    (first..=scope.arg_count()).map(|index| copy_within(scope, index, &mut Vec::new(), &mut walk)).collect()
}

pub fn copy(scope: &Scope, index: i32) -> Result<Payload> {
    copy_within(scope, index, &mut Vec::new(), &mut Walk::new(scope))
}

fn copy_within(scope: &Scope, index: i32, open_tables: &mut Vec<usize>, walk: &mut Walk) -> Result<Payload> {
    walk.visit(index)?;
    if scope.kind(index) != Kind::Table {
        let plain = scope.read(index).map(Payload::Value).or_else(|| scope.read_buffer(index).map(Payload::Buffer));
        return Ok(plain.unwrap_or_else(|| Payload::Reference(Rc::new(scope.hold(index)))));
    }
    open_table(scope, index, open_tables)?;
    let (mut items, mut entries) = (Vec::new(), Vec::new());
    // A table with an array part is an array, and loses its other keys.
    for position in 1..=scope.length(index) {
        items.push(copy_within(scope, scope.push_item(index, position), open_tables, walk)?);
        scope.pop(1);
    }
    if items.is_empty() {
        scope.for_each(index, |key, value| {
            let key = key_text(scope, key);
            walk.spend(1, key.len())?;
            entries.push((key, copy_within(scope, value, open_tables, walk)?));
            Ok(())
        })?;
    }
    open_tables.pop();
    Ok(if entries.is_empty() { Payload::Array(items) } else { Payload::Dictionary(entries) })
}

/// Adds a table to `open_tables`, the tables that the copy is now inside. A cycle or too much nesting is an error.
pub fn open_table(scope: &Scope, index: i32, open_tables: &mut Vec<usize>) -> Result<()> {
    if open_tables.contains(&scope.identity(index)) {
        return fail("tables cannot be cyclic");
    }
    if open_tables.len() == MAX_DEPTH {
        return fail(format!("tables cannot be nested more than {MAX_DEPTH} deep"));
    }
    open_tables.push(scope.identity(index));
    Ok(())
}

pub fn key_text(scope: &Scope, key: i32) -> Text {
    match scope.read::<Instance>(key) {
        Some(_) => format!("<Instance> ({})", scope.describe(key)).as_str().into(),
        None => scope.read(key).unwrap_or_else(|| scope.describe(key).as_str().into()),
    }
}
