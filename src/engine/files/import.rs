//! Turning a file's instances into nodes that also keep their saved properties, and making new instances for a file.

use std::sync::Arc;

use rbx_dom_weak::{UstrMap, WeakDom, ustr};
use rbx_types::{Ref, Tags, Variant};
use rustc_hash::FxHashMap;

use super::export::SAVED_ATTRIBUTES;
use crate::engine::core::world::Scope;
use crate::engine::datatypes::Content;
use crate::engine::dom::reflection::{Class, Property};
use crate::engine::dom::tree::{Instance, Node, Saved};
use crate::engine::dom::value::Value;
use crate::vm::{Result, fail};

impl Scope<'_> {
    /// Makes an instance of any class, even one that Roblox lets no script create.
    pub fn create_for_file(&self, class: &[u8]) -> Result<Instance> {
        match self.class_named(class) {
            Some(class) => Ok(self.create_saved(class)),
            None => fail(format!("Unable to create an Instance of type \"{}\"", String::from_utf8_lossy(class))),
        }
    }

    pub(super) fn create_saved(&self, class: &'static Class) -> Instance {
        let name = if self.world.has_game() { class.default_name() } else { class.name.into() };
        let instance = self.world.new_instance_id();
        self.insert_saved(instance, Node::new(class, name), UstrMap::default());
        instance
    }

    fn insert_saved(&self, owner: Instance, mut node: Node, properties: UstrMap<Variant>) {
        node.saved = Some(Arc::new(Saved { owner, properties }));
        self.insert(owner, node);
        self.extend_members();
    }

    /// Gives a new `DataModel` with the file's instances in it.
    pub fn import_place(&self, dom: WeakDom) -> Instance {
        let place = self.create_saved(Class::of("DataModel"));
        self.import_model(dom).into_iter().for_each(|top| _ = self.tree_mut().set_parent(top, Some(place)));
        place
    }

    /// Gives the file's outermost instances.
    pub fn import_model(&self, dom: WeakDom) -> Vec<Instance> {
        let order: Vec<Ref> = dom.descendants().skip(1).map(|stored| stored.referent()).collect();
        let ids: FxHashMap<_, _> = order.iter().map(|&referent| (referent, self.world.new_instance_id())).collect();
        let (mut classes, mut tops, (_, mut instances)) = (UstrMap::default(), Vec::new(), dom.into_raw());
        for mut stored in order.iter().filter_map(|referent| instances.remove(referent)) {
            let class: &Class = classes.entry(stored.class).or_insert_with(|| {
                self.class_named(stored.class.as_bytes()).unwrap_or_else(|| Class::unknown(&stored.class))
            });
            if !class.is_listed() {
                decode_labels(&mut stored.properties);
            }
            let mut node = Node::new(class, stored.name.as_str().into());
            node.load_labels(&stored.properties);
            for (&name, value) in &stored.properties {
                let target = |referent: Ref| ids.get(&referent).copied();
                let link: Value = match value {
                    Variant::Ref(referent) => target(*referent).into(),
                    Variant::Content(content) => content.as_object().and_then(target).map(Content::Object).into(),
                    _ => continue,
                };
                if link != Value::Nil {
                    node.set(class.property(&name).unwrap_or_else(|| Property::unlisted(name)), link);
                }
            }
            let (instance, parent) = (ids[&stored.referent()], ids.get(&stored.parent()).copied());
            self.insert_saved(instance, node, stored.properties);
            self.tree_mut().set_parent(instance, parent);
            if parent.is_none() {
                tops.push(instance);
            }
        }
        tops
    }
}

/// The attributes and tags of a class that the database lacks arrive as bytes.
fn decode_labels(properties: &mut UstrMap<Variant>) {
    let bytes = |name: &str| match properties.get(&ustr(name))? {
        Variant::BinaryString(bytes) => Some(AsRef::<[u8]>::as_ref(bytes)),
        _ => None,
    };
    let attributes = bytes(SAVED_ATTRIBUTES).and_then(crate::place::format::decode_attributes);
    let tags = bytes("Tags").and_then(|bytes| Tags::decode(bytes).ok());
    if let Some(attributes) = attributes {
        properties.remove(&ustr(SAVED_ATTRIBUTES));
        properties.insert(ustr("Attributes"), attributes.into());
    }
    if let Some(tags) = tags {
        properties.insert(ustr("Tags"), tags.into());
    }
}
