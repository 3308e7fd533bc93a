//! The one metatable behind instances, signals, connections and enums.
//!
//! Each of these is a tagged number rather than an allocation. That makes it free to pass around
//! and equal wherever it came from, and lets each realm resolve an instance in its own tree.

use std::rc::Rc;

use super::instance::indexing;
use super::reflection::Enum;
use crate::engine::core::signal;
use crate::engine::datatypes::enums;
use crate::engine::datatypes::members::{LOCKED, Methods, not_a_member};
use crate::vm::{Error, Handle, Lua, Native, Result, fail};

pub const INSTANCE: u8 = 1;
pub const SIGNAL: u8 = 2;
pub const CONNECTION: u8 = 3;
pub const ENUMS: u8 = 4;
pub const ENUM: u8 = 5;
pub const ENUM_ITEM: u8 = 6;

/// Every kind of handle but instances, whose members depend on their class.
pub struct HandleType {
    pub name: &'static str,
    pub methods: &'static [(&'static str, Native)],
    /// Pushes a field of the handle with these bits, and says whether there is one.
    pub push_field: fn(&Lua, u64, &[u8]) -> Result<bool>,
    pub to_string: fn(&Lua, u64) -> Result<String>,
}

/// In the order of their tags.
const TYPES: [HandleType; 5] = [signal::SIGNAL, signal::CONNECTION, enums::ENUMS, enums::ENUM, enums::ENUM_ITEM];

/// The bits of a method's `self`.
pub fn this(lua: &Lua, tag: u8, name: &str) -> Result<u64> {
    let handle = lua.read::<Handle>(1).filter(|handle| handle.tag == tag);
    handle.map(|handle| handle.bits).ok_or_else(|| lua.bad_argument(1, name))
}

struct Installed {
    of: HandleType,
    methods: Methods,
}

impl Installed {
    fn missing(&self, handle: Handle, key: &[u8]) -> Error {
        match handle.tag {
            ENUMS => not_a_member(key, "\"Enum\""),
            ENUM => not_a_member(key, &format!("\"Enum.{}\"", Enum::from_bits(handle.bits).name())),
            _ => not_a_member(key, self.of.name),
        }
    }
}

/// The first argument, and its type. It must be a handle other than an instance.
fn other<'a>(lua: &Lua, types: &'a [Installed]) -> Result<(&'a Installed, Handle)> {
    let handle: Handle = lua.arg(1)?;
    let installed = types.get(usize::from(handle.tag.wrapping_sub(SIGNAL)));
    installed.map(|installed| (installed, handle)).ok_or_else(|| lua.bad_argument(1, "Instance"))
}

pub fn install(lua: &Lua) {
    lua.name_handles(INSTANCE, "Instance");
    TYPES.iter().zip(SIGNAL..).for_each(|(of, tag)| lua.name_handles(tag, of.name));
    let types = Rc::new(TYPES.map(|of| Installed { methods: Methods::new(lua, of.methods), of }));
    let (for_index, for_call) = (types.clone(), types.clone());

    lua.push(Handle { tag: INSTANCE, bits: 0 });
    let (sample, metatable) = (lua.top(), lua.push_table(0, 5));
    let for_reads = Rc::new(indexing::Members::default());
    let (for_calls, for_writes) = (for_reads.clone(), for_reads.clone());
    lua.set_hot_function(metatable, "__index", move |lua| {
        if let Some(instance) = lua.read(1) {
            return indexing::index(lua, instance, &for_reads);
        }
        let ((installed, handle), key) = (other(lua, &*for_index)?, lua.arg(2)?);
        if (installed.of.push_field)(lua, handle.bits, key)? || installed.methods.push(lua, key) {
            return Ok(crate::vm::Ret::Values(1));
        }
        Err(installed.missing(handle, key))
    });
    lua.set_hot_function(metatable, "__namecall", move |lua| {
        if let Some(instance) = lua.read(1) {
            return indexing::call_method(lua, instance, &for_calls);
        }
        let (installed, handle) = other(lua, &*for_call)?;
        lua.with_method_name(|name| installed.methods.get(name).ok_or_else(|| installed.missing(handle, name)))?(lua)
    });
    lua.set_hot_function(metatable, "__newindex", move |lua| match lua.read(1) {
        Some(instance) => indexing::assign(lua, instance, &for_writes),
        None => fail(format!("{} cannot be assigned to", lua.arg::<String>(2)?)),
    });
    lua.set_function(metatable, "__tostring", move |lua| match lua.read(1) {
        Some(instance) => indexing::to_string(lua, instance),
        None => {
            other(lua, &*types).and_then(|(installed, handle)| lua.ret((installed.of.to_string)(lua, handle.bits)?))
        }
    });
    lua.set_field(metatable, "__metatable", LOCKED);
    lua.freeze(metatable);
    lua.set_metatable(sample);
    lua.pop(1);

    lua.set_field(lua.push_globals(), "Enum", Handle { tag: ENUMS, bits: 0 });
    lua.pop(1);
}
