//! `Font`.

use std::fmt;

use rbx_reflection::{PropertyKind, PropertySerialization};
use rbx_types::Variant;

use super::enums::{item_arg, item_arg_or};
use super::members::{Datatype, Functions, fields};
use crate::engine::dom::reflection::{Enum, EnumItem};
use crate::engine::dom::value::Text;
use crate::vm::{Error, Lua, Result, Ret, fail};

const SEMI_BOLD: u32 = 600;

/// The items of `Enum.Font` that the reflection database's migration lacks.
const NEWER_FONTS: [(&str, &str, &str); 6] = [
    ("Arimo", "Arimo", "Regular"),
    ("ArimoBold", "Arimo", "Bold"),
    ("BuilderSans", "BuilderSans", "Regular"),
    ("BuilderSansMedium", "BuilderSans", "Medium"),
    ("BuilderSansBold", "BuilderSans", "Bold"),
    ("BuilderSansExtraBold", "BuilderSans", "ExtraBold"),
];

#[derive(Clone, PartialEq)]
pub struct Font {
    family: Text,
    weight: EnumItem,
    style: EnumItem,
}

fn family_named(name: &str) -> Text {
    format!("rbxasset://fonts/families/{name}.json").as_str().into()
}

impl Font {
    pub fn stored(font: &rbx_types::Font) -> Self {
        let (weight, style) = (format!("{:?}", font.weight), format!("{:?}", font.style));
        Self {
            family: font.family.as_str().into(),
            weight: EnumItem::of("FontWeight", &weight),
            style: EnumItem::of("FontStyle", &style),
        }
    }

    pub fn to_stored(&self) -> Option<rbx_types::Font> {
        let weight = rbx_types::FontWeight::from_u16(self.weight.value() as u16)?;
        let style = rbx_types::FontStyle::from_u8(self.style.value() as u8)?;
        Some(rbx_types::Font::new(&self.family.to_string(), weight, style))
    }

    pub fn from_enum(item: EnumItem) -> Option<Self> {
        if let Some((_, family, weight)) = NEWER_FONTS.iter().find(|(name, ..)| *name == item.name()) {
            let (weight, style) = (EnumItem::of("FontWeight", weight), EnumItem::of("FontStyle", "Normal"));
            return Some(Self { family: family_named(family), weight, style });
        }
        let property = &rbx_reflection_database::get_bundled().classes["TextLabel"].properties["Font"];
        let PropertyKind::Canonical { serialization: PropertySerialization::Migrate(migration) } = &property.kind
        else {
            return None;
        };
        let Ok(Variant::Font(font)) = migration.perform(&rbx_types::Enum::from_u32(item.value()).into()) else {
            return None;
        };
        Some(Self::stored(&font))
    }

    pub fn to_enum(&self) -> EnumItem {
        let found = Enum::of("Font").items().find(|&item| Self::from_enum(item).as_ref() == Some(self));
        found.unwrap_or_else(|| EnumItem::of("Font", "Unknown"))
    }

    fn construct(lua: &Lua, family: Text) -> Result<Ret> {
        let (weight, style) =
            (item_arg_or(lua, 2, "FontWeight", "Regular")?, item_arg_or(lua, 3, "FontStyle", "Normal")?);
        lua.ret(Self { family, weight, style })
    }
}

impl Datatype for Font {
    const CONSTRUCTORS: Functions = &[
        ("new", |lua| Self::construct(lua, lua.arg(1)?)),
        ("fromId", |lua| Self::construct(lua, format!("rbxassetid://{}", lua.arg::<i64>(1)?).as_str().into())),
        ("fromName", |lua| {
            let name: &str = lua.arg(1)?;
            if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
                return fail("a font's name may use only letters, digits, underscores and hyphens");
            }
            Self::construct(lua, family_named(name))
        }),
        ("fromEnum", |lua| {
            lua.ret(
                Self::from_enum(item_arg(lua, 1, "Font")?)
                    .ok_or_else(|| Error::Message("Enum.Font.Unknown is not a font".into()))?,
            )
        }),
    ];

    fn set_field(&mut self, lua: &Lua, key: &[u8]) -> Result<bool> {
        match key {
            b"Family" => self.family = lua.arg(3)?,
            b"Weight" => self.weight = item_arg(lua, 3, "FontWeight")?,
            b"Style" => self.style = item_arg(lua, 3, "FontStyle")?,
            b"Bold" => self.weight = EnumItem::of("FontWeight", if lua.arg(3)? { "Bold" } else { "Regular" }),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn push_field(&self, lua: &Lua, key: &[u8]) -> Result<bool> {
        let Self { family, weight, style } = self.clone();
        fields!(lua, key, { b"Family" => family, b"Weight" => weight, b"Style" => style, b"Bold" => weight.value() >= SEMI_BOLD })
    }
}

impl fmt::Display for Font {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { family, weight, style } = self.clone();
        write!(formatter, "Font {{ Family = {family}, Weight = {}, Style = {} }}", weight.name(), style.name())
    }
}
