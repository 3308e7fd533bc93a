//! How engine code reads and writes a property of an instance.
//!
//! It names the property by a typed key. A binding that serves a table of properties knows each only by the name
//! under which it is bound, and uses the methods that end in `named`. To read what is stored and no more, with no
//! getter and no gap, ask the tree instead: see `dom/tree/stored.rs`.

use super::edits::Edit;
use crate::engine::core::world::Scope;
use crate::engine::dom::keys::Key;
use crate::engine::dom::reflection::Property;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::{FromValue, Value};
use crate::vm::Result;

impl Scope<'_> {
    #[inline(always)]
    fn keyed<T>(&self, instance: Instance, key: Key<T>) -> Result<&'static Property> {
        self.class_of(instance).keyed(key).ok_or_else(|| self.not_a_member(instance, key.name.as_bytes()))
    }

    /// Reads a property through its getter, if it has one.
    #[inline]
    pub(in crate::engine) fn get<T: FromValue>(&self, instance: Instance, key: Key<T>) -> Result<T> {
        self.value_of(instance, key)?.get().ok_or_else(|| self.gap(self.member_of(instance, key.name)))
    }

    /// As [`Self::get`], for a value that is passed on as it is, or that may be nil.
    #[inline]
    pub(in crate::engine) fn value_of<T>(&self, instance: Instance, key: Key<T>) -> Result<Value> {
        self.read_property(instance, self.keyed(instance, key)?)
    }

    /// Sets a property through its setter, if it has one, whether or not a script may.
    #[inline]
    pub(in crate::engine) fn write<T>(&self, instance: Instance, key: Key<T>, value: impl Into<Value>) -> Result<()> {
        self.write_property(instance, self.keyed(instance, key)?, value.into())
    }

    /// Stores a property and fires its signals, without its setter. A setter ends with this.
    #[inline(always)]
    pub(in crate::engine) fn store_value<T>(
        &self,
        instance: Instance,
        key: Key<T>,
        value: impl Into<Value>,
    ) -> Result<()> {
        self.store_property(instance, self.keyed(instance, key)?, value.into())
    }

    /// Stores a property as physics would: no setter runs, and no signal fires.
    pub(in crate::engine) fn store_quietly<T>(&self, instance: Instance, key: Key<T>, value: Value) {
        if let Some(property) = self.class_of(instance).keyed(key) {
            self.store_property_quietly(instance, property, value);
        }
    }

    pub(in crate::engine) fn store_property_quietly(
        &self,
        instance: Instance,
        property: &'static Property,
        value: Value,
    ) {
        if self.is_networked() && self.tree().stored(instance, property).as_ref() != Some(&value) {
            self.tell_of_edit(instance, Edit::Property { property, value: &value, is_quiet: true });
        }
        self.tree_mut().node_mut(instance).set(property, value);
    }

    pub(in crate::engine) fn property_named(&self, instance: Instance, name: &str) -> Result<&'static Property> {
        self.class_of(instance).property(name).ok_or_else(|| self.not_a_member(instance, name.as_bytes()))
    }

    pub(in crate::engine) fn read_named(&self, instance: Instance, name: &str) -> Result<Value> {
        self.read_property(instance, self.property_named(instance, name)?)
    }

    pub(in crate::engine) fn get_named<T: FromValue>(&self, instance: Instance, name: &str) -> Result<T> {
        self.read_named(instance, name)?.get().ok_or_else(|| self.gap(self.member_of(instance, name)))
    }

    pub(in crate::engine) fn write_named(&self, instance: Instance, name: &str, value: impl Into<Value>) -> Result<()> {
        self.write_property(instance, self.property_named(instance, name)?, value.into())
    }

    pub(in crate::engine) fn store_named(&self, instance: Instance, name: &str, value: impl Into<Value>) -> Result<()> {
        self.store_property(instance, self.property_named(instance, name)?, value.into())
    }
}
