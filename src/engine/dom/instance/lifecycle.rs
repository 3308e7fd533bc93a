//! Creating, cloning and destroying instances.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::reflection::{Api, Class};
use crate::engine::dom::tree::{Instance, Lock, Node};
use crate::engine::dom::value::Value;
use crate::event::Gap;
use crate::vm::{Lua, Native, Result, Ret, fail};

pub const CONSTRUCTORS: &[(&str, Native)] = &[("new", new), ("fromExisting", from_existing)];

pub fn bind(api: &mut Api) {
    api.class("Instance")
        .events(&["Destroying"])
        .method("Clone", clone)
        .method("Destroy", |scope, this| scope.ret(scope.destroy(this)?))
        .method("ClearAllChildren", |scope, this| {
            let children: Vec<_> = scope.tree().node(this).children().collect();
            let is_movable = |child: &Instance| scope.tree().node(*child).lock != Lock::Fixed;
            scope.ret(children.into_iter().filter(is_movable).try_for_each(|child| scope.destroy(child))?)
        })
        .method("Remove", |scope, this| {
            let removed: Vec<_> = scope.tree().subtree(this).collect();
            scope.ret(removed.into_iter().try_for_each(|instance| scope.set_parent(instance, None))?)
        });
}

fn creatable(scope: &Scope, name: &[u8]) -> Result<&'static Class> {
    scope.check_phase("create", "An Instance", || false)?;
    match Class::named(name) {
        // A `Player` stands for a connected client. Roblox does not say what one without a client does, or who may
        // create it.
        Some(class) if class.name == "Player" => Err(scope.gap(Gap::of("Instance", "new").when("Player"))),
        Some(class) if class.is_creatable() => Ok(class),
        _ => fail(format!("Unable to create an Instance of type \"{}\"", String::from_utf8_lossy(name))),
    }
}

/// Cloning is a gap for an object that only the engine can create, and that came from no file. Roblox does not say what
/// it gives.
fn clone(scope: &Scope, this: Instance) -> Result<Ret> {
    let is_engines = {
        let tree = scope.tree();
        let node = tree.node(this);
        (node.class.name == "Player" || !node.class.is_creatable())
            && node.lock != Lock::Fixed
            && node.origin.is_none()
            && node.saved.is_none()
    };
    if is_engines && scope.is_archivable(this) {
        return Err(scope.gap(scope.member_of(this, "Clone")));
    }
    scope.ret(scope.clone_while(this, || scope.check_limits())?)
}

fn new(lua: &Lua) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    let instance = scope.create(creatable(&scope, lua.arg(1)?)?);
    if let Some(parent) = lua.opt(2)? {
        scope.set_parent(instance, Some(scope.present(parent)?))?;
    }
    lua.ret(instance)
}

fn from_existing(lua: &Lua) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    let original = scope.instance_arg(1)?;
    creatable(&scope, scope.class_of(original).name.as_bytes())?;
    let copy = scope.tree().node(original).detached_copy();
    lua.ret(scope.adopt(copy))
}

impl Scope<'_> {
    pub(in crate::engine) fn create(&self, class: &'static Class) -> Instance {
        self.adopt(Node::new(class, class.default_name()))
    }

    #[inline(always)]
    fn adopt(&self, node: Node) -> Instance {
        let instance = self.world.new_instance_id();
        self.insert(instance, node);
        instance
    }

    /// Adds a node under an id that the world has given out.
    #[inline(always)]
    pub(in crate::engine) fn insert(&self, instance: Instance, node: Node) {
        let class = node.class;
        self.tree_mut().insert(instance, node);
        self.tell_of_creation(instance, class);
    }

    #[inline(always)]
    fn tell_of_creation(&self, instance: Instance, class: &'static Class) {
        class.hooks().after_create.iter().for_each(|hook| hook(self, instance));
    }

    #[inline(always)]
    fn is_archivable(&self, instance: Instance) -> bool {
        self.tree().get_stored(instance, keys::ARCHIVABLE).unwrap_or(true)
    }

    pub(in crate::engine) fn clone_instance(&self, root: Instance) -> Result<Option<Instance>> {
        self.clone_while(root, || Ok(()))
    }

    fn clone_while(&self, root: Instance, may_go_on: impl Fn() -> Result<()>) -> Result<Option<Instance>> {
        if self.tree().node(root).lock == Lock::Fixed {
            return fail(format!("{} cannot be cloned", self.name_of(root)));
        }
        let mut made = Vec::new();
        let mut pending = vec![(root, None)];
        while let Some((original, parent)) = pending.pop() {
            may_go_on()?;
            if self.is_archivable(original) {
                let copy = self.world.new_instance_id();
                self.tree_mut().insert_copy(copy, original, parent);
                self.tell_of_creation(copy, self.class_of(copy));
                for child in self.tree().node(original).children().rev() {
                    pending.push((child, Some(copy)));
                }
                made.push((original, copy));
            }
        }
        let mut tree = self.tree_mut();
        // Most instances refer to no other.
        let copies = LazyCell::new(|| FxHashMap::from_iter(made.iter().copied()));
        for &(_, copy) in &made {
            let (references, is_saved) = (tree.node(copy).class.references(), tree.node(copy).saved.is_some());
            for &property in references {
                let target = tree.stored(copy, property).and_then(|value| value.get()).and_then(|it| copies.get(&it));
                if let Some(&target) = target {
                    tree.node_mut(copy).set(property, Value::Instance(target));
                }
            }
            // A file may have references that the reflection database does not list.
            if is_saved {
                for (_, value) in &mut tree.node_mut(copy).properties {
                    if let Some(&target) = value.get().and_then(|it| copies.get(&it)) {
                        *value = Value::Instance(target);
                    }
                }
            }
        }
        Ok(made.first().map(|&(_, copy)| copy))
    }

    pub(in crate::engine) fn destroy(&self, root: Instance) -> Result<()> {
        if self.tree().node(root).lock == Lock::Fixed {
            return fail(format!("The Parent property of {} is locked", self.full_name(root)));
        }
        self.force_destroy(root);
        Ok(())
    }

    pub(in crate::engine) fn force_destroy(&self, root: Instance) {
        let mut pending = vec![root];
        while let Some(instance) = pending.pop() {
            // Locking first makes a handler's own `Destroy` of this instance do nothing.
            let (lock, class) = {
                let mut tree = self.tree_mut();
                let node = tree.node_mut(instance);
                (std::mem::replace(&mut node.lock, Lock::Destroyed), node.class)
            };
            if lock == Lock::Destroyed {
                continue;
            }
            self.fire_event(instance, "Destroying", &[]);
            if self.parent_of(instance).is_some() {
                self.move_instance(instance, None);
            }
            class.hooks().after_destroy.iter().for_each(|hook| hook(self, instance));
            self.disconnect_all(instance);
            if self.tree().node(instance).has_children() {
                pending.extend(self.tree().node(instance).children().rev());
            }
        }
    }
}
