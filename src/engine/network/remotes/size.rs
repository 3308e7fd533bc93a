//! How many bytes an unreliable event takes. Roblox documents the limit but not the encoding, so
//! this counts each value's data, and a byte or two for its type and length.

use crate::engine::dom::payload::Payload;
use crate::engine::dom::value::Value;

pub const UNRELIABLE_LIMIT: usize = 1000;

#[derive(Default)]
pub struct Size {
    pub fixed: usize,
    /// The contents of buffers, which Roblox compresses by an amount that it does not document.
    pub compressible: usize,
}

impl Size {
    pub fn of(values: &[Payload]) -> Self {
        let mut size = Self::default();
        values.iter().for_each(|value| size.add(value));
        size
    }

    fn add(&mut self, payload: &Payload) {
        self.fixed += 1;
        match payload {
            Payload::Value(value) => self.fixed += data_size(value),
            Payload::Array(items) => {
                self.fixed += 1;
                items.iter().for_each(|item| self.add(item));
            }
            Payload::Dictionary(entries) => {
                self.fixed += 1 + entries.iter().map(|(key, _)| 1 + key.len()).sum::<usize>();
                entries.iter().for_each(|(_, value)| self.add(value));
            }
            Payload::Buffer(bytes) => self.compressible += bytes.len(),
            Payload::Reference(_) => {}
        }
    }
}

fn data_size(value: &Value) -> usize {
    match value {
        Value::Nil => 0,
        Value::Bool(_) => 1,
        Value::EnumItem(_) | Value::Instance(_) => 4,
        Value::Number(_) => 8,
        Value::Text(text) => 1 + text.len(),
        Value::Data(data) if data.type_name() == "CFrame" => 19,
        Value::Vector3(_) | Value::Data(_) => 12,
    }
}
