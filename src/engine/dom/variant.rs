//! Turning a value from a file or the reflection database, an `rbx_types::Variant`, into the engine's `Value`.

use glam::{Mat3, Vec2, Vec3};
use rbx_types::{self as rbx, Variant};

use super::reflection::{Enum, Type};
use super::value::Value;
use crate::engine::datatypes::*;

fn vector(vector: rbx::Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

fn vector2(vector: rbx::Vector2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

fn vector3_int16(vector: rbx::Vector3int16) -> Vector3int16 {
    Int16([vector.x, vector.y, vector.z])
}

fn color(color: rbx::Color3) -> Color3 {
    Color3(Vec3::new(color.r, color.g, color.b))
}

fn udim(udim: rbx::UDim) -> UDim {
    UDim { scale: udim.scale, offset: udim.offset }
}

fn cframe(frame: &rbx::CFrame) -> CFrame {
    let rbx::Matrix3 { x, y, z } = frame.orientation;
    CFrame { position: vector(frame.position), rotation: Mat3::from_cols(vector(x), vector(y), vector(z)).transpose() }
}

/// `declared` tells which enum a bare number belongs to. A reference needs its place, so it comes out as nil here. A
/// type that scripts cannot hold gives `None`.
pub fn to_value(variant: &Variant, declared: Option<&Type>) -> Option<Value> {
    Some(match variant {
        Variant::Bool(value) => (*value).into(),
        Variant::Float32(value) => (*value).into(),
        Variant::Float64(value) => (*value).into(),
        Variant::Int32(value) => f64::from(*value).into(),
        Variant::Int64(value) => (*value as f64).into(),
        Variant::String(text) => text.as_str().into(),
        Variant::BinaryString(bytes) => Value::Text(AsRef::<[u8]>::as_ref(bytes).into()),
        Variant::ContentId(id) => id.as_str().into(),
        Variant::Content(content) => content.as_uri().map_or(Content::None, |uri| Content::from_uri(uri.into())).into(),
        Variant::Enum(value) => match declared? {
            Type::Enum(declared) => declared.item_with_value(value.to_u32())?.into(),
            _ => return None,
        },
        Variant::EnumItem(item) => Enum::named(item.ty.as_bytes())?.item_with_value(item.value)?.into(),
        Variant::Ref(_) | Variant::PhysicalProperties(rbx::PhysicalProperties::Default) => Value::Nil,
        Variant::PhysicalProperties(rbx::PhysicalProperties::Custom(custom)) => PhysicalProperties {
            density: custom.density(),
            friction: custom.friction(),
            elasticity: custom.elasticity(),
            friction_weight: custom.friction_weight(),
            elasticity_weight: custom.elasticity_weight(),
            acoustic_absorption: Some(custom.acoustic_absorption()),
        }
        .into(),
        Variant::Vector3(value) => vector(*value).into(),
        Variant::Vector2(value) => Vector2(vector2(*value)).into(),
        Variant::Vector3int16(value) => vector3_int16(*value).into(),
        Variant::Vector2int16(value) => Int16([value.x, value.y]).into(),
        Variant::CFrame(frame) => cframe(frame).into(),
        Variant::OptionalCFrame(frame) => frame.as_ref().map(cframe).into(),
        Variant::Color3(value) => color(*value).into(),
        Variant::Color3uint8(value) => Color3::from_bytes([value.r, value.g, value.b]).into(),
        Variant::BrickColor(value) => BrickColor(*value).into(),
        Variant::UDim(value) => udim(*value).into(),
        Variant::UDim2(value) => UDim2 { x: udim(value.x), y: udim(value.y) }.into(),
        Variant::Rect(rect) => Rect { min: vector2(rect.min), max: vector2(rect.max) }.into(),
        Variant::Ray(ray) => Ray { origin: vector(ray.origin), direction: vector(ray.direction) }.into(),
        Variant::Region3(region) => Region3 { min: vector(region.min), max: vector(region.max) }.into(),
        Variant::Region3int16(region) => {
            Region3int16 { min: vector3_int16(region.min), max: vector3_int16(region.max) }.into()
        }
        Variant::NumberRange(range) => NumberRange { min: range.min, max: range.max }.into(),
        Variant::NumberSequence(sequence) => {
            let keypoint = |point: &rbx::NumberSequenceKeypoint| NumberSequenceKeypoint {
                time: point.time,
                value: point.value,
                envelope: point.envelope,
            };
            Sequence(sequence.keypoints.iter().map(keypoint).collect()).into()
        }
        Variant::ColorSequence(sequence) => {
            let keypoint = |point: &rbx::ColorSequenceKeypoint| ColorSequenceKeypoint {
                time: point.time,
                value: color(point.color),
            };
            Sequence(sequence.keypoints.iter().map(keypoint).collect()).into()
        }
        Variant::Axes(axes) => Axes(axes.bits()).into(),
        Variant::Faces(faces) => Faces(faces.bits()).into(),
        Variant::Font(font) => Font::stored(font).into(),
        _ => return None,
    })
}
