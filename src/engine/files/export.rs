//! Turning instances into what a file holds: the properties that they were loaded with, and each change since.

use rbx_dom_weak::{InstanceBuilder, UstrMap, WeakDom, ustr};
use rbx_types::{Attributes, BinaryString, Ref, Tags, Variant};
use rustc_hash::FxHashMap;

use super::{UNIQUE_ID, convert};
use crate::engine::core::world::Scope;
use crate::engine::dom::tree::{Instance, Node, Tree};
use crate::engine::dom::variant;
use crate::vm::{Result, fail};

/// What files call `Attributes`.
pub const SAVED_ATTRIBUTES: &str = "AttributesSerialize";

impl Scope<'_> {
    /// The running game is saved without what perilune has added to it.
    pub fn export_place(&self, place: Instance) -> Result<WeakDom> {
        let class = self.class_of(self.present(place)?).name;
        if class != "DataModel" {
            return fail(format!("a place is saved from a DataModel, and this is a {class}"));
        }
        let tree = self.tree();
        let is_saved = |service: &Instance| {
            let node = tree.node(*service);
            let is_blank = node.children().all(|child| is_added(&tree, child))
                && saved_properties(&tree, *service, &|_| Ref::none()).is_empty();
            place != Instance::GAME || !is_blank
        };
        self.export_model(&tree.node(place).children().filter(is_saved).collect::<Vec<_>>())
    }

    /// A reference to anything outside `tops` is saved as nil.
    pub fn export_model(&self, tops: &[Instance]) -> Result<WeakDom> {
        let (mut dom, tree) = (WeakDom::new(InstanceBuilder::new("DataModel")), self.tree());
        let mut pending = Vec::new();
        for &top in tops.iter().rev() {
            pending.push((self.present(top)?, dom.root_ref()));
        }
        let (mut order, mut referents) = (Vec::new(), FxHashMap::default());
        while let Some((instance, parent)) = pending.pop() {
            let referent = Ref::new();
            referents.entry(instance).or_insert(referent);
            order.push((instance, referent, parent));
            let children = tree.node(instance).children().rev().filter(|&child| !is_added(&tree, child));
            pending.extend(children.map(|child| (child, referent)));
        }
        dom.reserve(order.len());
        let referent_of = |target| referents.get(&target).copied().unwrap_or_else(Ref::none);
        for (instance, referent, parent) in order {
            let node = tree.node(instance);
            let builder = InstanceBuilder::new(node.class.name).with_name(node.name().to_string());
            let properties = saved_properties(&tree, instance, &referent_of);
            dom.insert(parent, builder.with_referent(referent).with_properties(properties));
        }
        Ok(dom)
    }
}

fn is_added(tree: &Tree, instance: Instance) -> bool {
    tree.template().place.nodes().get(instance.0 as usize).is_some_and(|node| node.is_added)
}

fn saved_properties(tree: &Tree, instance: Instance, referent_of: &dyn Fn(Instance) -> Ref) -> UstrMap<Variant> {
    let node = tree.node(instance);
    let (mut properties, owner) = match (&node.saved, node.origin) {
        (Some(saved), _) => (saved.properties.clone(), saved.owner),
        (None, Some(origin)) => (
            tree.template().place.linked_properties(origin, |id| referent_of(Instance(id))).collect(),
            Instance(origin),
        ),
        (None, None) => (UstrMap::default(), instance),
    };
    if owner != instance {
        properties.remove(&ustr(UNIQUE_ID));
    }
    for (property, value) in &node.properties {
        let wanted = match node.class.descriptor(property.name) {
            Some(descriptor) => node.class.saves(property.name).then(|| descriptor.data_type.ty()),
            None => properties.get(&property.key()).map(Variant::ty),
        };
        let variant = wanted.and_then(|wanted| convert::to_variant(value, wanted, referent_of));
        if let Some(variant) = variant {
            properties.insert(property.key(), variant);
        }
    }
    save_labels(node, &mut properties);
    properties
}

fn save_labels(node: &Node, properties: &mut UstrMap<Variant>) {
    let (attributes_key, tags_key) = (ustr("Attributes"), ustr("Tags"));
    let loaded = match properties.remove(&attributes_key) {
        Some(Variant::Attributes(loaded)) => Some(loaded),
        _ => None,
    };
    if loaded.is_some() || !node.attributes.is_empty() {
        let attributes = attributes(node, &loaded.unwrap_or_default());
        let mut bytes = Vec::new();
        if !node.class.is_listed() && attributes.to_writer(&mut bytes).is_ok() {
            properties.insert(ustr(SAVED_ATTRIBUTES), BinaryString::from(bytes).into());
        } else {
            properties.insert(attributes_key, attributes.into());
        }
    }
    if !node.tags.is_empty() || matches!(properties.get(&tags_key), Some(Variant::Tags(_))) {
        let tags = Tags::from(node.tags.iter().map(ToString::to_string).collect::<Vec<_>>());
        let tags = if node.class.is_listed() { tags.into() } else { BinaryString::from(tags.encode()).into() };
        properties.insert(tags_key, tags);
    }
}

/// An attribute that has not changed keeps its exact type from the file. One of a type that scripts cannot see is kept
/// too.
fn attributes(node: &Node, loaded: &Attributes) -> Attributes {
    let unseen = loaded.iter().filter(|(_, stored)| variant::to_value(stored, None).is_none());
    let seen = node.attributes.iter().filter_map(|(name, value)| {
        let name = name.to_string();
        let unchanged = loaded.get(&*name).filter(|stored| variant::to_value(stored, None).as_ref() == Some(value));
        Some((name, unchanged.cloned().or_else(|| convert::to_attribute(value))?))
    });
    unseen.map(|(name, stored)| (name.clone(), stored.clone())).chain(seen).collect()
}
