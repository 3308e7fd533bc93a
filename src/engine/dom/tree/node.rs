//! What is stored for one instance.

use std::sync::{Arc, LazyLock};

use rbx_dom_weak::{Ustr, UstrMap, ustr};
use rbx_types::Variant;

use super::Instance;
use super::children::Children;
use crate::engine::dom::reflection::{Class, Property};
use crate::engine::dom::value::{Text, Value};
use crate::engine::dom::variant;
use crate::place::NodeId;

#[derive(Clone, Copy, PartialEq)]
pub enum Lock {
    Free,
    /// Its parent is being set, and the signals for that are running.
    Moving,
    /// A service, or something like one.
    Fixed,
    Destroyed,
}

/// What a file held for an instance. Copies of the instance share it.
pub struct Saved {
    /// The one instance to which its `UniqueId` belongs.
    pub owner: Instance,
    pub properties: UstrMap<Variant>,
}

#[derive(Clone)]
pub struct Node {
    pub class: &'static Class,
    pub(super) name: Text,
    pub(super) parent: Option<Instance>,
    /// Its rank among its siblings.
    pub(super) order: u32,
    pub(super) children: Children,
    /// The place's node that it is, or is a copy of. Properties that are not set here come from there.
    pub origin: Option<NodeId>,
    /// Takes the place of `origin`, for an instance that a script has read from a file.
    pub saved: Option<Arc<Saved>>,
    pub properties: Vec<(&'static Property, Value)>,
    pub attributes: Vec<(Text, Value)>,
    pub tags: Vec<Text>,
    pub lock: Lock,
}

impl Node {
    #[inline(always)]
    pub fn new(class: &'static Class, name: Text) -> Self {
        let (children, properties, attributes, tags) = Default::default();
        Self {
            class,
            name,
            parent: None,
            order: 0,
            children,
            origin: None,
            saved: None,
            properties,
            attributes,
            tags,
            lock: Lock::Free,
        }
    }

    /// The same instance, with no parent and no children.
    #[inline(always)]
    pub fn detached_copy(&self) -> Self {
        let (properties, attributes) = (self.properties.clone(), self.attributes.clone());
        let tags = if self.tags.is_empty() { Vec::new() } else { self.tags.clone() };
        let (origin, saved) = (self.origin, self.saved.clone());
        Self { origin, saved, properties, attributes, tags, ..Self::new(self.class, self.name.clone()) }
    }

    pub fn name(&self) -> &Text {
        &self.name
    }

    pub fn parent(&self) -> Option<Instance> {
        self.parent
    }

    #[inline]
    pub fn has_children(&self) -> bool {
        !self.children.is_empty()
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = Instance> {
        self.children.iter()
    }

    /// Loads the node's attributes and tags from the properties that a file has for it.
    pub fn load_labels(&mut self, properties: &UstrMap<Variant>) {
        static KEYS: LazyLock<[Ustr; 2]> = LazyLock::new(|| ["Attributes", "Tags"].map(ustr));
        let [attributes, tags] = KEYS.each_ref().map(|key| properties.get(key));
        if let Some(Variant::Attributes(attributes)) = attributes {
            let convert = |(name, value): (&String, _)| Some((name.as_str().into(), variant::to_value(value, None)?));
            self.attributes.extend(attributes.iter().filter_map(convert));
        }
        if let Some(Variant::Tags(tags)) = tags {
            self.tags.extend(tags.iter().map(Into::into));
        }
    }

    #[inline]
    pub fn assigned(&self, property: &'static Property) -> Option<&Value> {
        self.properties.iter().find(|(candidate, _)| std::ptr::eq(*candidate, property)).map(|(_, value)| value)
    }

    #[inline(always)]
    pub fn set(&mut self, property: &'static Property, value: Value) {
        match self.properties.iter_mut().find(|(candidate, _)| std::ptr::eq(*candidate, property)) {
            Some((_, slot)) => *slot = value,
            None => {
                // `push` would make the same room, by a longer road.
                if self.properties.capacity() == 0 {
                    self.properties = Vec::with_capacity(4);
                }
                self.properties.push((property, value));
            }
        }
    }

    /// Nil removes it. Says whether anything has changed.
    #[inline(always)]
    pub fn set_attribute(&mut self, name: Text, value: Value) -> bool {
        let attributes = &mut self.attributes;
        match (attributes.iter().position(|(key, _)| *key == name), value) {
            (None, Value::Nil) => return false,
            // Most instances have one at most, and `push` would make room for four.
            (None, value) if attributes.is_empty() => *attributes = vec![(name, value)],
            (None, value) => attributes.push((name, value)),
            (Some(position), Value::Nil) => _ = attributes.remove(position),
            (Some(position), value) if attributes[position].1 == value => return false,
            (Some(position), value) => attributes[position].1 = value,
        }
        true
    }
}
