//! Reading and writing the properties of an instance that is being edited.
//!
//! A property that files save is read and stored as it is. Any other is worked out by the simulator, if it can be.

use rbx_dom_weak::Ustr;
use rbx_reflection::PropertyKind;
use rbx_types::{Ref, Variant};

use super::{UNIQUE_ID, convert};
use crate::engine::core::world::Scope;
use crate::engine::dom::reflection::{Property, Type};
use crate::engine::dom::tree::{Instance, Node};
use crate::engine::dom::value::Value;
use crate::vm::{Error, Result, fail};

fn loaded<'a>(node: &'a Node, key: &Ustr) -> Option<&'a Variant> {
    node.saved.as_ref()?.properties.get(key)
}

impl Scope<'_> {
    /// A property of the instance's class, or one that only its file knows.
    pub(super) fn file_property(&self, instance: Instance, name: &str) -> Option<&'static Property> {
        let tree = self.tree();
        let node = tree.node(instance);
        let listed = match node.class.descriptor(name).map(|descriptor| &descriptor.kind) {
            Some(PropertyKind::Alias { alias_for }) => alias_for,
            _ => name,
        };
        node.class.property(listed).or_else(|| {
            let key = Ustr::from_existing(name).filter(|key| loaded(node, key).is_some())?;
            tree.find_child(instance, name.as_bytes()).is_none().then(|| Property::unlisted(key))
        })
    }

    /// What was last assigned, or else loaded, or else the default.
    pub(super) fn saved_value(&self, instance: Instance, property: &'static Property) -> Option<Value> {
        let tree = self.tree();
        let node = tree.node(instance);
        node.assigned(property).cloned().or_else(|| {
            let is_copy = || node.saved.as_ref().is_some_and(|saved| saved.owner != instance);
            let stored = loaded(node, &property.key()).filter(|_| property.name != UNIQUE_ID || !is_copy());
            match stored.or_else(|| node.class.saved_default(property.name)) {
                Some(stored) => convert::to_value(stored, &property.declared),
                None => matches!(property.declared, Type::Reference(_)).then_some(Value::Nil),
            }
        })
    }

    pub(super) fn read_edited(&self, instance: Instance, property: &'static Property) -> Result<Value> {
        let is_assigned = self.tree().node(instance).assigned(property).is_some();
        let is_raw = is_assigned || self.class_of(instance).saves(property.name) || !property.is_simulated();
        match is_raw.then(|| self.saved_value(instance, property)).flatten() {
            Some(value) => Ok(value),
            None if property.is_simulated() => self.read_property(instance, property),
            None => fail(format!("{} has no value that a script can read", self.member_of(instance, property.name))),
        }
    }

    /// Assigns the value in a slot.
    pub(super) fn write_edited(&self, instance: Instance, property: &'static Property, index: i32) -> Result<()> {
        let class = self.class_of(instance);
        if !class.saves(property.name) && property.binding.is_some_and(|binding| binding.set.is_some()) {
            let written = self.write_property(instance, property, self.convert(property, index)?);
            // If the setter needs a running game, a standalone script may still store the value.
            if written.is_ok() || !self.world.is_standalone() {
                return written;
            }
        }
        let listed = class.descriptor(property.name).map(|descriptor| descriptor.data_type.ty());
        let wanted = listed.or_else(|| loaded(self.tree().node(instance), &property.key()).map(Variant::ty));
        let fits = |value: &Value| wanted.and_then(|it| convert::to_variant(value, it, &|_| Ref::none())).is_some();
        let value = match &property.declared {
            // This also covers the types that only files have, such as `UniqueId`.
            Type::Data(name) => self.read(index).filter(fits).ok_or_else(|| {
                let (wanted, found) = (wanted.map_or(name.clone(), |it| format!("{it:?}")), self.type_name(index));
                Error::Message(format!("Unable to assign property {}. {wanted} expected, got {found}", property.name))
            })?,
            _ => self.convert(property, index)?,
        };
        self.tree_mut().node_mut(instance).set(property, value);
        self.announce_change(instance, property.name);
        Ok(())
    }
}
