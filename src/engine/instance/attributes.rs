//! Attributes, with the names and types that Roblox's `studio/properties` page allows.

use crate::engine::reflection::Api;
use crate::engine::replication::{self, Change};
use crate::engine::signal::Topic;
use crate::engine::tree::Instance;
use crate::engine::value::{Text, Value};
use crate::engine::world::Scope;
use crate::vm::{Result, Ret, fail};

const MAX_NAME_LENGTH: usize = 100;
const DATATYPES: [&str; 11] = [
    "UDim",
    "UDim2",
    "BrickColor",
    "Color3",
    "Vector2",
    "CFrame",
    "NumberSequence",
    "ColorSequence",
    "NumberRange",
    "Rect",
    "Font",
];

pub fn bind(api: &mut Api) {
    api.class("Instance")
        .events(&["AttributeChanged"])
        .method("SetAttribute", set)
        .method("GetAttribute", |scope, this| {
            let name: &[u8] = scope.arg(2)?;
            scope.ret(scope.tree().node(this).attributes.iter().find(|(key, _)| **key == *name).map(|(_, value)| value))
        })
        .method("GetAttributes", |scope, this| {
            let table = scope.push_table(0, 0);
            scope.tree().node(this).attributes.iter().for_each(|(name, value)| scope.set_field(table, &**name, value));
            Ok(Ret::Values(1))
        })
        .method("GetAttributeChangedSignal", |scope, this| {
            scope.ret(scope.signal(this, Topic::Attribute(scope.arg(2)?)))
        });
}

fn set(scope: &Scope, this: Instance) -> Result<Ret> {
    let name: Text = scope.arg(2)?;
    if name.len() > MAX_NAME_LENGTH {
        return fail(format!("Attribute name is too long: the limit is {MAX_NAME_LENGTH} characters"));
    }
    if name.is_empty() || !name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-/".contains(byte)) {
        return fail(format!(
            "Attribute name \"{name}\" may use only letters, digits, periods, hyphens, slashes and underscores"
        ));
    }
    if name.starts_with(b"RBX") {
        return fail(format!("Attribute name \"{name}\" is not allowed: the RBX prefix is reserved"));
    }
    let is_supported = |value: &Value| match value {
        Value::Instance(_) => false,
        Value::Data(data) => DATATYPES.contains(&data.type_name()),
        _ => true,
    };
    let Some(value) = scope.read(3).filter(is_supported) else {
        return fail(format!("{} is not a supported attribute type", scope.type_name(3)));
    };
    scope.set_attribute(this, name, value);
    scope.ret(())
}

impl Scope<'_> {
    pub(in crate::engine) fn set_attribute(&self, instance: Instance, name: Text, value: Value) {
        {
            let mut tree = self.tree_mut();
            let attributes = &mut tree.node_mut(instance).attributes;
            match (attributes.iter().position(|(key, _)| *key == name), value.clone()) {
                (None, Value::Nil) => return,
                (None, value) if attributes.is_empty() => *attributes = vec![(name.clone(), value)],
                (None, value) => attributes.push((name.clone(), value)),
                (Some(position), Value::Nil) => _ = attributes.remove(position),
                (Some(position), value) if attributes[position].1 == value => return,
                (Some(position), value) => attributes[position].1 = value,
            }
        }
        replication::send(self, instance, || Change::Attribute(name.clone(), value));
        if self.is_watched(instance) {
            self.fire_event(instance, "AttributeChanged", &[name.clone().into()]);
            self.fire(instance, &Topic::Attribute(name), &[]);
        }
    }
}
