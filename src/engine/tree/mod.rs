//! One realm's instances: the shared place, and a private copy of each node that has changed.
//!
//! This is storage only. It checks nothing and fires nothing; `instance` does both.

mod changes;
mod children;
mod sharing;
mod template;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use rbx_dom_weak::{Ustr, UstrMap, ustr};
use rbx_types::Variant;

pub use changes::Change;
pub use sharing::SharedNode;
pub use template::Template;

use super::files::Saved;
use super::handles;
use super::reflection::{Class, Property};
use super::value::{Text, Value};
use super::variant;
use crate::place::NodeId;
use crate::vm::{FromLua, Handle, Lua, ToLua};
use changes::Changes;
use children::Children;

const PAGE: usize = 64;

type Page = [Option<Rc<Node>>; PAGE];

/// An id, which the running thread's realm resolves. The place's instances keep their node ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance(pub u32);

impl Instance {
    pub const GAME: Self = Self(0);
}

impl ToLua for Instance {
    #[inline]
    fn push_onto(self, lua: &Lua) {
        lua.push(Handle { tag: handles::INSTANCE, bits: self.0.into() });
    }
}

impl FromLua<'_> for Instance {
    const EXPECTED: &'static str = "Instance";
    #[inline]
    fn read(lua: &Lua, index: i32) -> Option<Self> {
        lua.read::<Handle>(index)
            .filter(|handle| handle.tag == handles::INSTANCE)
            .map(|handle| Self(handle.bits as u32))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lock {
    Free,
    /// Its parent is being set, and the signals for that are running.
    Moving,
    /// A service, or something like one.
    Fixed,
    Destroyed,
}

#[derive(Clone)]
pub struct Node {
    pub class: &'static Class,
    name: Text,
    parent: Option<Instance>,
    /// Its rank among its siblings.
    order: u32,
    children: Children,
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
    #[inline]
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
    #[inline]
    pub fn detached_copy(&self) -> Self {
        let (properties, attributes, tags) = (self.properties.clone(), self.attributes.clone(), self.tags.clone());
        let (origin, saved) = (self.origin, self.saved.clone());
        Self { origin, saved, properties, attributes, tags, ..Self::new(self.class, self.name.clone()) }
    }

    pub fn name(&self) -> &Text {
        &self.name
    }

    pub fn parent(&self) -> Option<Instance> {
        self.parent
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = Instance> {
        self.children.iter()
    }

    /// Takes its attributes and tags from the properties that a file has for it.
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

    pub fn set(&mut self, property: &'static Property, value: Value) {
        match self.properties.iter_mut().find(|(candidate, _)| std::ptr::eq(*candidate, property)) {
            Some((_, slot)) => *slot = value,
            None => self.properties.push((property, value)),
        }
    }
}

pub struct Tree {
    template: Arc<Template>,
    /// By id. A page is allocated when one of its nodes is first created or changed. A server and its
    /// clients share a node until one of them changes it.
    own: Vec<Option<Box<Page>>>,
    changes: Changes,
    /// The place's nodes that a client does not have.
    absent: Option<Arc<sharing::IdSet>>,
    /// The `SpawnLocation`s that this realm has made.
    spawn_locations: Vec<Instance>,
}

/// Gives a realm its own copy of a node that it shares with the place, or with other realms.
#[cold]
fn take_over(slot: &mut Option<Rc<Node>>, place: &[Node], instance: Instance) {
    *slot = Some(Rc::new(slot.as_deref().unwrap_or_else(|| &place[instance.0 as usize]).clone()));
}

impl Tree {
    pub fn new(template: Arc<Template>) -> Self {
        Self { template, own: Vec::new(), changes: Changes::default(), absent: None, spawn_locations: Vec::new() }
    }

    pub fn template(&self) -> &Template {
        &self.template
    }

    /// The place as it was before any script ran.
    pub fn untouched(&self) -> Self {
        Self::new(self.template.clone())
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        self.changes.take()
    }

    #[inline]
    pub fn get(&self, instance: Instance) -> Option<&Node> {
        self.own_node(instance).map(|node| &**node).or_else(|| self.untouched_node(instance))
    }

    fn untouched_node(&self, instance: Instance) -> Option<&Node> {
        let is_present = |_: &&Node| self.absent.as_ref().is_none_or(|absent| !absent.contains(instance));
        self.template.nodes.get(instance.0 as usize).filter(is_present)
    }

    #[inline]
    fn own_node(&self, instance: Instance) -> Option<&Rc<Node>> {
        let id = instance.0 as usize;
        self.own.get(id / PAGE)?.as_ref()?[id % PAGE].as_ref()
    }

    /// An instance that is known to be in this realm.
    #[inline]
    pub fn node(&self, instance: Instance) -> &Node {
        self.get(instance).expect("instances are checked when they enter a realm")
    }

    #[inline]
    fn slot(&mut self, instance: Instance) -> (&mut Option<Rc<Node>>, &Template) {
        if !self.changes.has(instance) {
            self.note_first_change(instance);
        }
        let id = instance.0 as usize;
        let page = self.own[id / PAGE].as_mut().expect("a changed instance has a page");
        (&mut page[id % PAGE], &self.template)
    }

    #[inline(never)]
    fn note_first_change(&mut self, instance: Instance) {
        self.changes.add(Change { instance, old_parent: self.get(instance).and_then(Node::parent) });
        let page = instance.0 as usize / PAGE;
        if self.own.len() <= page {
            self.own.resize_with(page + 1, || None);
        }
        self.own[page].get_or_insert_with(|| Box::new([const { None }; PAGE]));
    }

    #[inline]
    pub fn node_mut(&mut self, instance: Instance) -> &mut Node {
        let (slot, template) = self.slot(instance);
        if slot.as_mut().and_then(Rc::get_mut).is_none() {
            take_over(slot, &template.nodes, instance);
        }
        slot.as_mut().and_then(Rc::get_mut).expect("the node has just become this realm's alone")
    }

    #[inline(always)]
    pub fn insert(&mut self, instance: Instance, node: Node) {
        self.spawn_locations.extend((node.class.name == "SpawnLocation").then_some(instance));
        *self.slot(instance).0 = Some(Rc::new(node));
    }

    /// A stored property's value, or nothing if it has not been set and has no known default.
    #[inline]
    pub fn stored(&self, instance: Instance, property: &'static Property) -> Option<Value> {
        match self.stored_anywhere(self.node(instance), property) {
            Some(Value::Instance(target)) if self.get(target).is_none() => Some(Value::Nil),
            value => value,
        }
    }

    /// As [`Self::stored`], but a reference may lead to an instance that this realm lacks.
    pub fn stored_anywhere(&self, node: &Node, property: &'static Property) -> Option<Value> {
        if let Some(value) = node.assigned(property) {
            return Some(value.clone());
        }
        let place = &self.template.place;
        let loaded =
            node.origin.map(|id| &place.node(id).properties).or_else(|| Some(&node.saved.as_ref()?.properties));
        match loaded.and_then(|loaded| loaded.get(&property.key())) {
            Some(Variant::Ref(referent)) => Some(place.referent(*referent).map(Instance).into()),
            Some(stored) => variant::to_value(stored, Some(&property.declared)),
            None => property.default.clone(),
        }
    }

    pub fn set_parent(&mut self, instance: Instance, parent: Option<Instance>) {
        let node = self.node_mut(instance);
        let (name, class, order) = (node.name.clone(), node.class, node.order);
        if let Some(old) = std::mem::replace(&mut node.parent, parent) {
            self.node_mut(old).children.remove(order, &name, class);
        }
        if let Some(parent) = parent {
            self.node_mut(instance).order = self.node_mut(parent).children.push(instance, &name, class);
        }
    }

    pub fn set_name(&mut self, instance: Instance, name: Text) {
        let node = self.node_mut(instance);
        let (old, order) = (std::mem::replace(&mut node.name, name.clone()), node.order);
        if let Some(parent) = node.parent {
            self.node_mut(parent).children.rename(order, instance, &old, &name);
        }
    }

    pub fn find_child(&self, parent: Instance, name: &[u8]) -> Option<Instance> {
        self.node(parent).children.find(name, |child| &self.node(child).name)
    }

    pub fn child_of_class(&self, parent: Instance, class: &str) -> Option<Instance> {
        self.children_where(parent, |it| it.name == class).next()
    }

    /// The children whose class `is_wanted`, in order.
    pub fn children_where(
        &self,
        parent: Instance,
        is_wanted: impl Fn(&Class) -> bool,
    ) -> impl Iterator<Item = Instance> {
        self.node(parent).children.of_classes(is_wanted, |child| self.node(child).class)
    }

    /// `start` and then each instance above it.
    pub fn ancestry(&self, start: Option<Instance>) -> impl Iterator<Item = Instance> {
        std::iter::successors(start, |&instance| self.node(instance).parent)
    }

    /// `root` and all beneath it, each parent before its children.
    pub fn subtree(&self, root: Instance) -> impl Iterator<Item = Instance> {
        let (mut first, mut pending) = (Some(root), Vec::new());
        std::iter::from_fn(move || {
            first.take().or_else(|| pending.pop()).inspect(|&next| pending.extend(self.node(next).children().rev()))
        })
    }

    pub fn is_in_game(&self, instance: Instance) -> bool {
        self.ancestry(Some(instance)).last() == Some(Instance::GAME)
    }

    /// Every instance that may have a tag, without walking the whole place. Some come twice.
    pub fn maybe_tagged(&self) -> impl Iterator<Item = Instance> {
        self.template.tagged.iter().copied().chain(self.changed())
    }

    /// Every `SpawnLocation` of a server, in the game or not.
    pub fn spawn_locations(&self) -> BTreeSet<Instance> {
        self.template.spawn_locations.iter().chain(&self.spawn_locations).copied().collect()
    }

    /// The instances that have been created or changed, oldest first.
    fn changed(&self) -> impl Iterator<Item = Instance> {
        let pages = self.own.iter().enumerate().filter_map(|(number, page)| Some((number * PAGE, page.as_ref()?)));
        pages.flat_map(|(first, page)| {
            (0..PAGE).filter(|&at| page[at].is_some()).map(move |at| Instance((first + at) as u32))
        })
    }
}
