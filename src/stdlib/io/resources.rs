//! Keeping track of what a world has open.

use std::sync::{Arc, Weak};

use super::Io;
use crate::engine::{Context, Scope};
use crate::stdlib::host;
use crate::vm::{Lua, ToLua};

/// Something that stays open between calls, such as a socket or a child process.
pub trait Resource {
    fn is_open(&self) -> bool;

    /// Called once no future is left that could be using it.
    fn end(&self);

    /// Whether it can start threads, and so keeps a script alive.
    fn is_listening(&self) -> bool {
        false
    }
}

/// What a spec left running.
pub struct Leftover {
    pub what: String,
    /// That of the thread that started it.
    pub context: Context,
    pub traceback: String,
}

pub struct Kept {
    resource: Weak<dyn Resource>,
    /// In a spec, where what is left open must not depend on the collector.
    pub held: Option<(Arc<dyn Resource>, Leftover)>,
}

/// Where a resource was asked for.
pub struct Opened(Leftover);

impl Opened {
    pub fn from(lua: &Lua, what: String) -> Self {
        Self(Leftover { what, context: Context::current(lua), traceback: lua.traceback() })
    }

    /// Has the world keep track of a resource.
    pub fn keep(self, scope: &Scope, resource: Arc<dyn Resource>) {
        let Some(io) = Io::existing(scope) else { return };
        let mut resources = io.resources[usize::from(resource.is_listening())].borrow_mut();
        // Closed resources are swept from the whole map now and then, since one that stays open may come before them.
        if io.next_sweep.get() <= resources.len() {
            resources.retain(|_, kept| kept.is_open());
            io.next_sweep.set(2 * resources.len() + 16);
        }
        let kept = Kept {
            resource: Arc::downgrade(&resource),
            held: host::script(scope).is_none().then_some((resource, self.0)),
        };
        resources.insert(io.next_number(), kept);
    }

    /// A value for Luau, on whose arrival `resource` is kept track of.
    pub fn with<T: ToLua>(self, resource: Arc<dyn Resource>, value: T) -> impl ToLua + use<T> {
        Tracked(self, resource, value)
    }
}

struct Tracked<T>(Opened, Arc<dyn Resource>, T);

impl<T: ToLua> ToLua for Tracked<T> {
    fn push_onto(self, lua: &Lua) {
        let Self(opened, resource, value) = self;
        lua.push(value);
        if let Ok(scope) = Scope::of(lua) {
            opened.keep(&scope, resource);
        }
    }
}

impl Kept {
    pub fn is_open(&self) -> bool {
        self.resource.upgrade().is_some_and(|resource| resource.is_open())
    }
}
