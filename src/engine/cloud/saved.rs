//! A value as a cloud service keeps it: a copy of what JSON can hold, buffers too, and its size as JSON.

use crate::engine::core::world::Scope;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::value::Value;

/// The bytes of JSON around a buffer's Base64.
const BUFFER_WRAPPER: usize = 36;

#[derive(Clone)]
pub struct Saved {
    pub value: Payload,
    pub size: usize,
}

impl Saved {
    /// `None` if the value in the slot cannot be serialized.
    pub fn from_slot(scope: &Scope, index: i32) -> Option<Self> {
        let top = scope.top();
        let value = payload::copy(scope, index);
        scope.truncate(top);
        Self::new(scope, value.ok()?)
    }

    pub fn new(scope: &Scope, value: Payload) -> Option<Self> {
        Some(Self { size: size_of(scope, &value)?, value })
    }

    pub fn from_integer(integer: i64) -> Self {
        Self { value: (integer as f64).into(), size: integer.to_string().len() }
    }

    pub fn integer(&self) -> Option<i64> {
        let Payload::Value(Value::Number(number)) = self.value else { return None };
        whole(number)
    }
}

pub fn whole(number: f64) -> Option<i64> {
    (number as i64 as f64 == number).then_some(number as i64)
}

fn size_of(scope: &Scope, value: &Payload) -> Option<usize> {
    let text_size = |bytes| Some(serde_json::to_string(str::from_utf8(bytes).ok()?).ok()?.len());
    // Two brackets, and a comma between each pair of parts.
    let punctuation = |parts: usize| parts.max(1) + 1;
    Some(match value {
        Payload::Value(Value::Nil) => "null".len(),
        Payload::Value(Value::Text(text)) => text_size(text)?,
        Payload::Value(plain @ (Value::Bool(_) | Value::Number(_))) => {
            scope.push(plain);
            let size = scope.to_text(scope.top()).len();
            scope.pop(1);
            size
        }
        Payload::Buffer(bytes) => {
            let packed = zstd::bulk::compress(bytes, 1).ok()?.len().min(bytes.len());
            BUFFER_WRAPPER + packed.div_ceil(3) * 4
        }
        Payload::Array(items) => {
            punctuation(items.len()) + items.iter().map(|item| size_of(scope, item)).sum::<Option<usize>>()?
        }
        Payload::Dictionary(entries) => {
            let sizes = entries.iter().map(|(key, value)| Some(text_size(key)? + 1 + size_of(scope, value)?));
            punctuation(entries.len()) + sizes.sum::<Option<usize>>()?
        }
        _ => return None,
    })
}
