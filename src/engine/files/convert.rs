//! The engine's values as files hold them, and the few types that only files have.

use glam::{Vec2, Vec3};
use rbx_types::{self as rbx, Variant, VariantType};

use crate::engine::datatypes::*;
use crate::engine::dom::reflection::{Class, EnumItem, Type};
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::{Text, Value};
use crate::engine::dom::variant;

/// What files store when a script has not said.
const ACOUSTIC_ABSORPTION: f32 = 1.0;

/// The types of attributes. A value has the first that fits it.
const ATTRIBUTE_TYPES: [VariantType; 16] = {
    use VariantType::*;
    [
        Bool,
        Float64,
        BinaryString,
        Vector3,
        EnumItem,
        UDim,
        UDim2,
        BrickColor,
        Color3,
        Vector2,
        CFrame,
        NumberSequence,
        ColorSequence,
        NumberRange,
        Rect,
        Font,
    ]
};

/// As [`variant::to_value`], with the types that Roblox hides from scripts.
pub fn to_value(variant: &Variant, declared: &Type) -> Option<Value> {
    let bytes = |bytes: &[u8]| Some(Value::Text(bytes.into()));
    match variant {
        Variant::SharedString(text) => bytes(text.data()),
        Variant::NetAssetRef(text) => bytes(text.data()),
        Variant::MaterialColors(colors) => bytes(&colors.encode()),
        Variant::UniqueId(id) => Some(UniqueId(*id).into()),
        _ => variant::to_value(variant, Some(declared)),
    }
}

/// The reflection database's default for a property, if a script can hold it.
pub fn default_value(class: &str, property: &str) -> Option<Value> {
    let class = Class::named(class.as_bytes())?;
    to_value(class.saved_default(property)?, &class.property(property)?.declared)
}

pub fn to_attribute(value: &Value) -> Option<Variant> {
    ATTRIBUTE_TYPES.into_iter().find_map(|wanted| to_variant(value, wanted, &|_| rbx::Ref::none()))
}

/// `None` if the value is not of the `wanted` type.
pub fn to_variant(value: &Value, wanted: VariantType, referent: &dyn Fn(Instance) -> rbx::Ref) -> Option<Variant> {
    let (number, is_nil) = (|| value.get::<f64>(), *value == Value::Nil);
    let bytes = || value.get::<Text>().map(|text| text.to_vec());
    Some(match wanted {
        VariantType::Bool => value.get::<bool>()?.into(),
        VariantType::Float32 => (number()? as f32).into(),
        VariantType::Float64 => number()?.into(),
        VariantType::Int32 => (number()? as i32).into(),
        VariantType::Int64 => (number()? as i64).into(),
        VariantType::String => String::from_utf8(bytes()?)
            .map_or_else(|error| rbx::BinaryString::from(error.into_bytes()).into(), Variant::String),
        VariantType::BinaryString => rbx::BinaryString::from(bytes()?).into(),
        VariantType::SharedString => rbx::SharedString::new(bytes()?).into(),
        VariantType::NetAssetRef => rbx::NetAssetRef::new(bytes()?).into(),
        VariantType::MaterialColors => rbx::MaterialColors::decode(&bytes()?).ok()?.into(),
        VariantType::ContentId => rbx::ContentId::from(value.get::<Text>()?.to_string()).into(),
        VariantType::Content => Variant::Content(match value.get()? {
            Content::None => rbx::Content::none(),
            Content::Uri(uri) => rbx::Content::from_uri(uri.to_string()),
            Content::Object(object) => rbx::Content::from_referent(referent(object)),
        }),
        VariantType::Enum => rbx::Enum::from_u32(value.get::<EnumItem>()?.value()).into(),
        VariantType::EnumItem => value
            .get()
            .map(|item: EnumItem| rbx::EnumItem { ty: item.owner.name().into(), value: item.value() })?
            .into(),
        VariantType::Ref if is_nil => rbx::Ref::none().into(),
        VariantType::Ref => referent(value.get()?).into(),
        VariantType::UniqueId => value.get::<UniqueId>()?.0.into(),
        VariantType::PhysicalProperties if is_nil => rbx::PhysicalProperties::Default.into(),
        VariantType::PhysicalProperties => physical_properties(value.get()?).into(),
        VariantType::OptionalCFrame if is_nil => Variant::OptionalCFrame(None),
        VariantType::OptionalCFrame => Variant::OptionalCFrame(Some(cframe(value.get()?))),
        VariantType::CFrame => cframe(value.get()?).into(),
        VariantType::Vector3 => vector(value.get()?).into(),
        VariantType::Vector2 => vector2(value.get::<Vector2>()?.0).into(),
        VariantType::Vector3int16 => vector3_int16(value.get()?).into(),
        VariantType::Vector2int16 => {
            value.get().map(|Int16([x, y]): Vector2int16| rbx::Vector2int16::new(x, y))?.into()
        }
        VariantType::Color3 => color(value.get()?).into(),
        VariantType::Color3uint8 => color_bytes(value.get()?).into(),
        VariantType::BrickColor => value.get::<BrickColor>()?.0.into(),
        VariantType::UDim => udim(value.get()?).into(),
        VariantType::UDim2 => value.get().map(|UDim2 { x, y }| rbx::UDim2::new(udim(x), udim(y)))?.into(),
        VariantType::Rect => value.get().map(|Rect { min, max }| rbx::Rect::new(vector2(min), vector2(max)))?.into(),
        VariantType::Ray => value.get().map(|it: Ray| rbx::Ray::new(vector(it.origin), vector(it.direction)))?.into(),
        VariantType::Region3 => {
            value.get().map(|it: Region3| rbx::Region3::new(vector(it.min), vector(it.max)))?.into()
        }
        VariantType::Region3int16 => {
            let Region3int16 { min, max } = value.get()?;
            rbx::Region3int16::new(vector3_int16(min), vector3_int16(max)).into()
        }
        VariantType::NumberRange => value.get().map(|NumberRange { min, max }| rbx::NumberRange::new(min, max))?.into(),
        VariantType::NumberSequence => {
            let keypoint =
                |it: &NumberSequenceKeypoint| rbx::NumberSequenceKeypoint::new(it.time, it.value, it.envelope);
            rbx::NumberSequence { keypoints: value.get::<NumberSequence>()?.0.iter().map(keypoint).collect() }.into()
        }
        VariantType::ColorSequence => {
            let keypoint = |it: &ColorSequenceKeypoint| rbx::ColorSequenceKeypoint::new(it.time, color(it.value));
            rbx::ColorSequence { keypoints: value.get::<ColorSequence>()?.0.iter().map(keypoint).collect() }.into()
        }
        VariantType::Axes => rbx::Axes::from_bits(value.get::<Axes>()?.0)?.into(),
        VariantType::Faces => rbx::Faces::from_bits(value.get::<Faces>()?.0)?.into(),
        VariantType::Font => value.get::<Font>()?.to_stored()?.into(),
        _ => return None,
    })
}

fn vector(Vec3 { x, y, z }: Vec3) -> rbx::Vector3 {
    rbx::Vector3::new(x, y, z)
}

fn vector2(Vec2 { x, y }: Vec2) -> rbx::Vector2 {
    rbx::Vector2::new(x, y)
}

fn vector3_int16(Int16([x, y, z]): Vector3int16) -> rbx::Vector3int16 {
    rbx::Vector3int16::new(x, y, z)
}

fn color(Color3(channels): Color3) -> rbx::Color3 {
    rbx::Color3::new(channels.x, channels.y, channels.z)
}

pub fn color_bytes(color: Color3) -> rbx::Color3uint8 {
    let [red, green, blue] = color.to_bytes();
    rbx::Color3uint8::new(red, green, blue)
}

fn udim(UDim { scale, offset }: UDim) -> rbx::UDim {
    rbx::UDim::new(scale, offset)
}

fn cframe(CFrame { position, rotation }: CFrame) -> rbx::CFrame {
    let row = |index| vector(rotation.row(index));
    rbx::CFrame::new(vector(position), rbx::Matrix3::new(row(0), row(1), row(2)))
}

fn physical_properties(it: PhysicalProperties) -> rbx::PhysicalProperties {
    rbx::PhysicalProperties::Custom(rbx::CustomPhysicalProperties::new(
        it.density,
        it.friction,
        it.elasticity,
        it.friction_weight,
        it.elasticity_weight,
        it.acoustic_absorption.unwrap_or(ACOUSTIC_ABSORPTION),
    ))
}
