//! `Content`.

use std::fmt;

use super::members::{Datatype, Functions, fields};
use super::standalone::is_standalone;
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::EnumItem;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::Text;
use crate::vm::{Lua, Nil, Result, fail};

#[derive(Clone, PartialEq)]
pub enum Content {
    None,
    Uri(Text),
    Object(Instance),
}

impl Content {
    pub fn from_uri(uri: Text) -> Self {
        if uri.is_empty() { Self::None } else { Self::Uri(uri) }
    }

    pub fn from_asset_id(id: i64) -> Self {
        if id == 0 { Self::None } else { Self::Uri(format!("rbxassetid://{id}").as_str().into()) }
    }

    fn source_type(&self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Uri(_) => "Uri",
            Self::Object(_) => "Object",
        }
    }
}

impl Datatype for Content {
    const CONSTRUCTORS: Functions = &[
        ("fromUri", |lua| lua.ret(Self::from_uri(lua.arg(1)?))),
        ("fromObject", |lua| {
            let scope = Scope::of(lua)?;
            let object = scope.instance_arg(1)?;
            if is_standalone(lua) && scope.class_of(object).is_a("Instance") {
                return Err(lua.bad_argument(1, "EditableImage or EditableMesh"));
            }
            lua.ret(Self::Object(object))
        }),
        ("fromAssetId", |lua| {
            let id: f64 = lua.arg(1)?;
            if id.is_finite() {
                lua.ret(Self::from_asset_id(id as i64))
            } else {
                fail("an asset id must be a finite number")
            }
        }),
    ];

    const OPERATORS: Functions = &[("__tostring", |lua| {
        lua.ret(match lua.arg(1)? {
            content if !is_standalone(lua) => Self::to_string(&content),
            Self::Uri(uri) => format!("Content(Uri={uri})"),
            content => format!("Content({})", content.source_type()),
        })
    })];

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        fields!(lua, key, {
            b"SourceType" => EnumItem::of("ContentSourceType", self.source_type()),
            b"Uri" => if let Self::Uri(uri) = self { Some(uri.clone()) } else { None },
            b"Object" => if let Self::Object(object) = self { Some(*object) } else { None },
            b"Opaque" => Nil,
        })
    }

    fn constants() -> Vec<(&'static str, Self)> {
        vec![("none", Self::None)]
    }
}

impl fmt::Display for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Uri(uri) => write!(formatter, "Content{{SourceType=Uri, Uri={uri}}}"),
            _ => write!(formatter, "Content{{SourceType={}}}", self.source_type()),
        }
    }
}
