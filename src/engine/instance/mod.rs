//! What scripts can do with an instance: indexing it, and the members of `Object` and `Instance`.

mod attributes;
mod engine_children;
mod hierarchy;
mod lifecycle;
mod property;
mod search;
pub(super) mod tags;
mod waiting;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub use lifecycle::CONSTRUCTORS;
pub use property::enum_item;

use super::context::Context;
use super::files;
use super::journal::Happening;
use super::reflection::{Access, Api, Class, Member, Method};
use super::services::seen_only;
use super::signal::Topic;
use super::tree::Instance;
use super::world::Scope;
use crate::vm::{Error, Kind, Lua, Ref, Result, Ret, fail};

pub fn bind(api: &mut Api) {
    attributes::bind(api);
    hierarchy::bind(api);
    lifecycle::bind(api);
    property::bind(api);
    search::bind(api);
    tags::bind(api);
    waiting::bind(api);
}

/// The functions that `instance.Method` gives, made once for a VM so that they compare equal.
#[derive(Default)]
pub struct MethodValues(RefCell<FxHashMap<(&'static str, &'static str), Ref>>);

/// What scripts have assigned to callbacks such as `OnInvoke`.
#[derive(Default)]
struct Callbacks(FxHashMap<(Instance, &'static str), (Ref, Context)>);

impl Scope<'_> {
    /// Checks that an instance which a script passed in exists in this realm.
    #[inline]
    pub fn present(&self, instance: Instance) -> Result<Instance> {
        self.present_class(instance).map(|_| instance)
    }

    #[inline]
    fn present_class(&self, instance: Instance) -> Result<&'static Class> {
        let class = self.tree().get(instance).map(|node| node.class);
        class.ok_or_else(|| Error::Message("this Instance does not exist on this side of the network".into()))
    }

    /// Every realm has every service, even one that only another realm has asked for so far.
    #[inline(always)]
    fn receiver_class(&self, instance: Instance) -> Result<&'static Class> {
        self.note_streamed(&[instance]);
        self.present_class(instance).or_else(|error| self.adopt_service(instance).ok_or(error))
    }

    pub(super) fn instance_arg(&self, index: i32) -> Result<Instance> {
        self.present(self.arg(index)?)
    }

    #[inline]
    pub(super) fn class_of(&self, instance: Instance) -> &'static Class {
        self.tree().node(instance).class
    }

    /// `Class.Member`, as a gap is named.
    pub(super) fn member_name(&self, instance: Instance, member: &str) -> String {
        format!("{}.{member}", self.class_of(instance).name)
    }

    pub(super) fn name_of(&self, instance: Instance) -> String {
        self.tree().node(instance).name().to_string()
    }

    #[inline]
    pub(super) fn parent_of(&self, instance: Instance) -> Option<Instance> {
        self.tree().node(instance).parent()
    }

    pub(super) fn full_name(&self, instance: Instance) -> String {
        let tree = self.tree();
        let shown =
            tree.ancestry(Some(instance)).filter(|&ancestor| ancestor != Instance::GAME || ancestor == instance);
        let mut names: Vec<&[u8]> = shown.map(|ancestor| &**tree.node(ancestor).name()).collect();
        names.reverse();
        String::from_utf8_lossy(&names.join(&b'.')).into_owned()
    }

    /// Pushes the function that a callback is set to, and says whether there is one.
    pub(super) fn push_callback(&self, instance: Instance, name: &'static str) -> bool {
        self.push_callback_with_context(instance, name).is_some()
    }

    /// As [`Self::push_callback`], and gives the context of the thread that set it.
    pub(super) fn push_callback_with_context(&self, instance: Instance, name: &'static str) -> Option<Context> {
        let callbacks = self.realm.states.get::<Callbacks>();
        let callbacks = callbacks.borrow();
        let (callback, context) = callbacks.0.get(&(instance, name)).filter(|(_, owner)| !self.has_stopped(*owner))?;
        self.push(callback);
        Some(*context)
    }

    #[cold]
    pub(super) fn not_a_member(&self, instance: Instance, key: &[u8]) -> Error {
        let (key, class) = (String::from_utf8_lossy(key), self.class_of(instance).name);
        Error::Message(format!("{key} is not a valid member of {class} \"{}\"", self.full_name(instance)))
    }

    #[inline(always)]
    pub(super) fn check_access(&self, access: Access, verb: &str, name: &str) -> Result<()> {
        if access == Access::Anyone { Ok(()) } else { self.check_is_plugin(verb, name) }
    }

    #[cold]
    fn check_is_plugin(&self, verb: &str, name: &str) -> Result<()> {
        if Context::current(self).is_plugin {
            return Ok(());
        }
        fail(format!("The current thread cannot {verb} '{name}' (lacking capability Plugin)"))
    }

    #[inline]
    fn extended(&self, answer: impl FnOnce() -> Option<Result<Ret>>) -> Option<Result<Ret>> {
        self.world.has_extended_members.get().then(answer)?
    }

    #[inline(always)]
    fn invoke(&self, method: &Method, instance: Instance) -> Result<Ret> {
        if let Some(answer) = self.extended(|| files::call(self, instance, method.name)) {
            return answer;
        }
        self.check_access(method.access, "call", method.name)?;
        self.check_parallel_call(instance, method.name)?;
        method.binding.map_or_else(|| self.invoke_unsimulated(method, instance), |body| body(self, instance))
    }

    #[cold]
    fn invoke_unsimulated(&self, method: &Method, instance: Instance) -> Result<Ret> {
        self.stand_in(instance, method.name, self.arg_count())
            .or_else(|| seen_only::call(self, method.owner, method.name))
            .unwrap_or_else(|| Err(self.gap(self.member_name(instance, method.name))))
    }
}

pub fn index(lua: &Lua, instance: Instance, method_values: &MethodValues) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    let key: &[u8] = lua.arg(2)?;
    let class = scope.receiver_class(instance)?;
    if let Some(answer) = scope.extended(|| files::index(&scope, instance, key)) {
        return answer;
    }
    match class.member(key) {
        Some(Member::Property(property)) if property.read != Access::Nobody => {
            scope.check_access(property.read, "read", property.name)?;
            scope.check_parallel_read(instance, property.name)?;
            if !property.is_simulated()
                && let Some(answer) = scope.stand_in(instance, property.name, 1)
            {
                return answer;
            }
            lua.ret(scope.read_guarded(instance, property)?)
        }
        Some(Member::Method(method)) => {
            let mut values = method_values.0.borrow_mut();
            lua.ret(&*values.entry((method.owner, method.name)).or_insert_with(|| method_value(lua, method)))
        }
        Some(Member::Event(event)) => {
            scope.check_access(event.access, "connect", event.name)?;
            lua.ret(scope.signal(instance, Topic::Event(event.name)))
        }
        Some(Member::Callback(callback)) => fail(format!(
            "{} is a callback member of {}; you can only set the callback value, get is not available",
            callback.name, callback.owner
        )),
        _ => {
            let child = scope.tree().find_child(instance, key);
            match child {
                Some(child) => search::check_found(&scope, child)?,
                None => scope.refuse_engine_child(instance, key)?,
            }
            lua.ret(child.ok_or_else(|| scope.not_a_member(instance, key))?)
        }
    }
}

fn method_value(lua: &Lua, method: &'static Method) -> Ref {
    lua.push_function(method.name, move |lua| {
        let scope = Scope::of(lua)?;
        let instance = lua.read(1).map(|instance| scope.present(instance)).transpose()?;
        let class = instance.map(|instance| scope.class_of(instance)).filter(|class| class.is_a(method.owner));
        // The instance's own class may implement the method differently.
        match instance.zip(class.and_then(|class| class.member(method.name.as_bytes()))) {
            Some((instance, Member::Method(method))) => scope.invoke(method, instance),
            _ => fail(format!("Expected ':' not '.' calling member function {}", method.name)),
        }
    });
    lua.hold_top()
}

pub fn call_method(lua: &Lua, instance: Instance) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    let class = scope.receiver_class(instance)?;
    let method = lua.with_method_name(|name| match class.member(name) {
        Some(Member::Method(method)) => Ok(method),
        _ => Err(String::from_utf8_lossy(name).into_owned()),
    });
    match method {
        Ok(method) => scope.invoke(method, instance),
        Err(name) => scope
            .extended(|| files::call(&scope, instance, &name))
            .unwrap_or_else(|| Err(scope.not_a_member(instance, name.as_bytes()))),
    }
}

pub fn assign(lua: &Lua, instance: Instance) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    let key: &[u8] = lua.arg(2)?;
    scope.check_phase("write", key, || false)?;
    let class = scope.receiver_class(instance)?;
    if let Some(answer) = scope.extended(|| files::assign(&scope, instance, key)) {
        return answer;
    }
    match class.member(key) {
        Some(Member::Property(property)) if property.read != Access::Nobody => {
            property::assign(&scope, instance, property, 3)?
        }
        Some(Member::Callback(callback)) => {
            scope.check_access(callback.access, "write", callback.name)?;
            let callbacks = scope.realm.states.get::<Callbacks>();
            if lua.kind(3) == Kind::Nil {
                callbacks.borrow_mut().0.remove(&(instance, callback.name));
                return lua.ret(());
            }
            lua.expect(3, Kind::Function)?;
            callbacks.borrow_mut().0.insert((instance, callback.name), (lua.hold(3), Context::current(lua)));
            match callback.binding {
                Some(binding) => binding.on_listen.map_or(Ok(()), |hook| hook(&scope, instance))?,
                None => scope.record(Happening::NeverFires {
                    member: scope.member_name(instance, callback.name),
                    needs_a_player: false,
                }),
            }
        }
        _ => return Err(scope.not_a_member(instance, key)),
    }
    lua.ret(())
}

pub fn to_string(lua: &Lua, instance: Instance) -> Result<Ret> {
    let scope = Scope::of(lua)?;
    lua.ret(&**scope.tree().node(scope.present(instance)?).name())
}
