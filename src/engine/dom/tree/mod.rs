//! One realm's instances.
//!
//! The [`Template`] is the place, which every realm of every worker shares. A [`Tree`] starts empty, reads each node
//! from the template, and copies a node when it first changes. So a new world costs the same however large the map is.
//! `sharing` lets a server's clients share its changed nodes in the same way.
//!
//! This is storage only. It checks nothing and fires nothing; `instance` does both.

mod children;
mod node;
mod sharing;
mod stored;
mod template;

use std::rc::Rc;
use std::sync::Arc;

use rbx_types::Variant;

pub use node::{Lock, Node, Saved};
pub use sharing::SharedNode;
pub use template::Template;

use super::reflection::{Class, Property};
use super::value::{Text, Value};
use super::{handles, variant};
use crate::vm::{FromLua, Handle, Lua, ToLua};

const PAGE: usize = u64::BITS as usize;

/// The nodes with 64 ids in a row.
struct Page {
    nodes: [Option<Rc<Node>>; PAGE],
    /// A bit for each node that is in the tree's list of changes.
    listed: u64,
}

impl Page {
    #[cold]
    fn empty() -> Box<Self> {
        Box::new(Self { nodes: [const { None }; PAGE], listed: 0 })
    }
}

/// An instance that has changed since [`Tree::take_changes`] was last called.
pub struct Change {
    pub instance: Instance,
    pub old_parent: Option<Instance>,
}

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
    #[inline(always)]
    fn read(lua: &Lua, index: i32) -> Option<Self> {
        lua.handle_bits(index, handles::INSTANCE).map(|bits| Self(bits as u32))
    }
}

pub struct Tree {
    template: Arc<Template>,
    /// By id. A page is allocated when one of its nodes is first created or changed. A server and its
    /// clients share a node until one of them changes it.
    own: Vec<Option<Box<Page>>>,
    changes: Vec<Change>,
    /// The place's nodes that a client does not have.
    absent: Option<Arc<sharing::IdSet>>,
}

impl Tree {
    pub fn new(template: Arc<Template>) -> Self {
        Self { template, own: Vec::new(), changes: Vec::new(), absent: None }
    }

    pub fn template(&self) -> &Template {
        &self.template
    }

    /// The place as it was before any script ran.
    pub fn untouched(&self) -> Self {
        Self::new(self.template.clone())
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        for change in &self.changes {
            if let Some(page) = &mut self.own[change.instance.0 as usize / PAGE] {
                page.listed = 0;
            }
        }
        std::mem::take(&mut self.changes)
    }

    #[inline(always)]
    pub fn get(&self, instance: Instance) -> Option<&Node> {
        self.own_node(instance).map(|node| &**node).or_else(|| self.untouched_node(instance))
    }

    fn untouched_node(&self, instance: Instance) -> Option<&Node> {
        let is_present = |_: &&Node| self.absent.as_ref().is_none_or(|absent| !absent.contains(instance));
        self.template.nodes.get(instance.0 as usize).filter(is_present)
    }

    #[inline(always)]
    fn page(&self, instance: Instance) -> Option<&Page> {
        self.own.get(instance.0 as usize / PAGE)?.as_deref()
    }

    #[inline(always)]
    fn own_node(&self, instance: Instance) -> Option<&Rc<Node>> {
        self.page(instance)?.nodes[instance.0 as usize % PAGE].as_ref()
    }

    /// An instance that is known to be in this realm.
    #[inline(always)]
    pub fn node(&self, instance: Instance) -> &Node {
        self.get(instance).expect("instances are checked when they enter a realm")
    }

    /// Where an instance's own node goes. This lists it as changed.
    #[inline(always)]
    fn slot(&mut self, instance: Instance) -> &mut Option<Rc<Node>> {
        let (number, position) = (instance.0 as usize / PAGE, instance.0 as usize % PAGE);
        if self.page(instance).is_none_or(|page| page.listed >> position & 1 == 0) {
            self.changes.push(Change { instance, old_parent: self.get(instance).and_then(Node::parent) });
        }
        if self.own.len() <= number {
            self.own.resize_with(number + 1, || None);
        }
        let page = self.own[number].get_or_insert_with(Page::empty);
        page.listed |= 1 << position;
        &mut page.nodes[position]
    }

    #[inline(always)]
    pub fn node_mut(&mut self, instance: Instance) -> &mut Node {
        let position = instance.0 as usize % PAGE;
        let is_ready = |page: &Page| {
            page.listed >> position & 1 != 0
                && page.nodes[position].as_ref().is_some_and(|it| Rc::strong_count(it) == 1)
        };
        if !self.page(instance).is_some_and(is_ready) {
            return self.unshare(instance);
        }
        let node = self.own[instance.0 as usize / PAGE].as_mut().and_then(|page| page.nodes[position].as_mut());
        node.and_then(Rc::get_mut).expect("the node is this realm's alone")
    }

    /// Lists a node as changed, and gives this realm its own copy if it shares it with the place or with other realms.
    #[inline(never)]
    fn unshare(&mut self, instance: Instance) -> &mut Node {
        let from_place = self.own_node(instance).is_none().then(|| self.template.nodes[instance.0 as usize].clone());
        let slot = self.slot(instance);
        if let Some(node) = from_place {
            *slot = Some(Rc::new(node));
        }
        Rc::make_mut(slot.as_mut().expect("it has a node by now"))
    }

    #[inline(always)]
    pub fn insert(&mut self, instance: Instance, node: Node) {
        *self.slot(instance) = Some(Rc::new(node));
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
    #[inline]
    pub fn stored_anywhere(&self, node: &Node, property: &'static Property) -> Option<Value> {
        if let Some(value) = node.assigned(property) {
            return Some(value.clone());
        }
        match self.in_file(node, property) {
            Some(variant) => self.loaded(variant, property),
            None => property.default.clone(),
        }
    }

    /// What the file that an instance came from has for a property.
    #[inline(always)]
    fn in_file<'a>(&'a self, node: &'a Node, property: &Property) -> Option<&'a Variant> {
        let properties = match node.origin {
            Some(id) => &self.template.place.node(id).properties,
            None => &node.saved.as_ref()?.properties,
        };
        properties.get(&property.key())
    }

    fn loaded(&self, variant: &Variant, property: &Property) -> Option<Value> {
        match variant {
            Variant::Ref(referent) => Some(self.template.place.referent(*referent).map(Instance).into()),
            _ => variant::to_value(variant, Some(&property.declared)),
        }
    }

    /// Gives the old parent.
    #[inline(always)]
    pub fn set_parent(&mut self, instance: Instance, parent: Option<Instance>) -> Option<Instance> {
        let node = self.node_mut(instance);
        let (name, class, order) = (node.name.clone(), node.class, node.order);
        let old = std::mem::replace(&mut node.parent, parent);
        if let Some(old) = old {
            self.node_mut(old).children.remove(order, &name, class);
        }
        if let Some(parent) = parent {
            self.node_mut(instance).order = self.node_mut(parent).children.push(instance, &name, class);
        }
        old
    }

    /// Adds a copy of a node, with no children, as the last child of `parent`.
    #[inline(always)]
    pub fn insert_copy(&mut self, copy: Instance, original: Instance, parent: Option<Instance>) {
        let mut node = self.node(original).detached_copy();
        if let Some(parent) = parent {
            node.order = self.node_mut(parent).children.push(copy, &node.name, node.class);
            node.parent = Some(parent);
        }
        self.insert(copy, node);
    }

    #[inline]
    pub fn set_name(&mut self, instance: Instance, name: Text) {
        let node = self.node_mut(instance);
        let Some(parent) = node.parent else {
            node.name = name;
            return;
        };
        let (old, order) = (std::mem::replace(&mut node.name, name.clone()), node.order);
        self.node_mut(parent).children.rename(order, instance, &old, &name);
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

    /// The instances that have been created or changed, oldest first.
    fn changed(&self) -> impl Iterator<Item = Instance> {
        let pages = self.own.iter().enumerate().filter_map(|(number, page)| Some((number * PAGE, page.as_ref()?)));
        pages.flat_map(|(first, page)| {
            (0..PAGE).filter(|&at| page.nodes[at].is_some()).map(move |at| Instance((first + at) as u32))
        })
    }
}
