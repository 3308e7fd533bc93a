//! `@lune/roblox`: the simulator's own instances and datatypes, and reading and writing them as files.
//!
//! `engine/files/` does the reading and writing, and this gives it Lune's names. Beside that, `reflection` shows the
//! class database, `studio` says where Studio is, and `unique_id` is the one datatype that only files have.

mod reflection;
mod studio;
mod unique_id;

use rbx_dom_weak::WeakDom;

use super::binding::bytes_arg;
use crate::engine::{Implementation, Instance, Scope};
use crate::place::format::{self, Format};
use crate::vm::{Error, Kind, Lua, Ref, Result, Ret};

const DATATYPES: [&str; 24] = [
    "Axes",
    "BrickColor",
    "CFrame",
    "Color3",
    "ColorSequence",
    "ColorSequenceKeypoint",
    "Content",
    "Enum",
    "Faces",
    "Font",
    "NumberRange",
    "NumberSequence",
    "NumberSequenceKeypoint",
    "PhysicalProperties",
    "Ray",
    "Rect",
    "Region3",
    "Region3int16",
    "UDim",
    "UDim2",
    "Vector2",
    "Vector2int16",
    "Vector3",
    "Vector3int16",
];

type Function = fn(&Scope) -> Result<Ret>;

const FUNCTIONS: [(&str, Function); 8] = [
    ("deserializePlace", |scope| scope.ret(scope.import_place(decode(scope, "place")?))),
    ("deserializeModel", |scope| scope.ret(scope.import_model(decode(scope, "model")?))),
    ("serializePlace", |scope| encode(scope, scope.export_place(scope.arg(1)?)?)),
    ("serializeModel", |scope| {
        let tops = scope.items::<Instance>(1).ok_or_else(|| scope.bad_argument(1, "array of Instances"))?;
        encode(scope, scope.export_model(&tops)?)
    }),
    ("implementMethod", |scope| implement(scope, Implementation::Method(function(scope, 3)?))),
    ("implementProperty", |scope| {
        let set = (scope.kind(4) != Kind::Nil).then(|| function(scope, 4)).transpose()?;
        implement(scope, Implementation::Property { get: function(scope, 3)?, set })
    }),
    ("registerClass", |scope| {
        scope.ret(scope.register_class(scope.arg(1)?, scope.opt(2)?.unwrap_or("Instance"), false)?)
    }),
    ("registerService", |scope| scope.ret(scope.register_class(scope.arg(1)?, "Instance", true)?)),
];

pub fn push(scope: &Scope) -> Result<()> {
    let (module, globals) = (scope.push_table(0, 48), scope.push_globals());
    for name in DATATYPES {
        scope.push_field(globals, name);
        scope.store(module, name);
    }
    scope.pop(1);
    let instance = scope.push_table(0, 1);
    scope.set_function(instance, "new", new_instance);
    scope.freeze(instance);
    scope.store(module, "Instance");
    unique_id::push(scope);
    scope.store(module, "UniqueId");

    for (name, body) in FUNCTIONS {
        scope.set_function(module, name, move |lua| body(&Scope::of(lua)?));
    }
    reflection::bind(scope, module);
    studio::bind(scope, module);
    scope.freeze(module);
    Ok(())
}

fn new_instance(lua: &Lua) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    let instance = scope.create_for_file(lua.arg(1)?)?;
    if let Some(parent) = lua.opt(2)? {
        scope.set_parent(instance, Some(scope.present(parent)?))?;
    }
    lua.ret(instance)
}

fn decode(lua: &Lua, what: &str) -> Result<WeakDom> {
    format::decode(&bytes_arg(lua, 1)?)
        .map_err(|cause| Error::Message(format!("this is not a whole Roblox {what} ({cause})")))
}

fn encode(lua: &Lua, dom: WeakDom) -> Result<Ret> {
    let format = if lua.opt(2)? == Some(true) { Format::Xml } else { Format::Binary };
    let bytes = format::encode(&dom, format).map_err(|cause| Error::Message(format!("cannot save these: {cause}")))?;
    lua.ret(&*bytes)
}

fn function(lua: &Lua, index: i32) -> Result<Ref> {
    lua.expect(index, Kind::Function).map(|()| lua.hold(index))
}

fn implement(scope: &Scope, implementation: Implementation) -> Result<Ret> {
    scope.implement(scope.arg(1)?, scope.arg(2)?, implementation);
    scope.ret(())
}
