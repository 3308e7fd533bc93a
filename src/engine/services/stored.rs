//! Stored properties, read straight from a tree: no getter runs, and no gap is recorded.

use glam::Vec3;

use crate::engine::datatypes::CFrame;
use crate::engine::reflection::EnumItem;
use crate::engine::tree::{Instance, Tree};
use crate::engine::value::{FromValue, Value};

impl Tree {
    /// A reference may lead to an instance that this realm lacks; see [`Self::target`].
    #[inline(always)]
    pub(in crate::engine) fn held<T: FromValue>(&self, instance: Instance, name: &str) -> Option<T> {
        let node = self.get(instance)?;
        let property = node.class.property(name)?;
        node.assigned(property).map_or_else(|| self.stored_anywhere(node, property)?.get(), Value::get)
    }

    #[inline]
    pub(in crate::engine) fn flag(&self, instance: Instance, name: &str) -> bool {
        self.held(instance, name).unwrap_or_default()
    }

    pub(in crate::engine) fn number(&self, instance: Instance, name: &str) -> f32 {
        self.held::<f64>(instance, name).unwrap_or_default() as f32
    }

    pub(in crate::engine) fn vector(&self, instance: Instance, name: &str) -> Vec3 {
        self.held(instance, name).unwrap_or_default()
    }

    pub(in crate::engine) fn frame(&self, instance: Instance, name: &str) -> CFrame {
        self.held(instance, name).unwrap_or(CFrame::IDENTITY)
    }

    /// The name of an enum item.
    pub(in crate::engine) fn choice(&self, instance: Instance, name: &str) -> &'static str {
        self.held(instance, name).map_or("", EnumItem::name)
    }

    /// A reference, if what it points at is in this realm.
    #[inline]
    pub(in crate::engine) fn target(&self, instance: Instance, name: &str) -> Option<Instance> {
        self.held(instance, name).filter(|&target| self.get(target).is_some())
    }

    pub(in crate::engine) fn children_of_class(&self, parent: Instance, class: &str) -> impl Iterator<Item = Instance> {
        self.children_where(parent, move |it| it.is_a(class))
    }
}
