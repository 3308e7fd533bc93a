//! The values between two others, for each type that can be tweened.

use crate::engine::datatypes::{CFrame, Color3, Int16, Rect, UDim, UDim2, Vector2, Vector2int16};
use crate::engine::dom::value::{FromValue, Value};

/// `None` if their type cannot be tweened.
pub fn blend(from: &Value, to: &Value, alpha: f64) -> Option<Value> {
    fn both<T: FromValue + Into<Value>>(from: &Value, to: &Value, mix: impl Fn(T, T) -> T) -> Option<Value> {
        Some(mix(from.get()?, to.get()?).into())
    }
    let (share, number) = (alpha as f32, |from: f64, to: f64| from + (to - from) * alpha);
    let between = match to {
        Value::Bool(_) | Value::EnumItem(_) => Some(if alpha < 0.5 { from } else { to }.clone()),
        Value::Number(_) => both(from, to, number),
        Value::Vector3(_) => both(from, to, |from: glam::Vec3, to| from.lerp(to, share)),
        _ => both(from, to, |from: CFrame, to| from.lerp(to, share))
            .or_else(|| both(from, to, |from: Color3, to| Color3(from.0.lerp(to.0, share))))
            .or_else(|| both(from, to, |from: UDim2, to| from.zip(to, |from, to| from.lerp(to, share))))
            .or_else(|| both(from, to, |from: UDim, to| from.lerp(to, share)))
            .or_else(|| both(from, to, |from: Vector2, to| Vector2(from.0.lerp(to.0, share))))
            .or_else(|| {
                both(from, to, |from: Rect, to| Rect {
                    min: from.min.lerp(to.min, share),
                    max: from.max.lerp(to.max, share),
                })
            })
            .or_else(|| {
                both(from, to, |from: Vector2int16, to| {
                    Int16([0, 1].map(|axis| number(from.0[axis].into(), to.0[axis].into()).round() as i16))
                })
            }),
    }?;
    // The ends are exact, whatever rounding did.
    Some(match alpha {
        0.0 => from.clone(),
        1.0 => to.clone(),
        _ => between,
    })
}
