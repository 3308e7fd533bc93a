//! One running game, its realms, and the view of it that a native call gets.

use std::any::{Any, TypeId};
use std::cell::{self, Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rand::SeedableRng;
use rand_pcg::Pcg32;
use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::context::Context;
use super::globals::Environments;
use super::journal::Entry;
use super::modules::Libraries;
use super::scheduler::Scheduler;
use super::signal::{Connections, Listeners};
use super::tree::{Instance, Template, Tree};
use crate::vm::{Error, Lua, Ref, Result, Watchdog};

/// What outlives the worlds of one VM.
pub(super) struct Shared {
    pub environments: Environments,
    pub guard: Ref,
    pub log_error_metatable: Ref,
    pub libraries: Rc<dyn Libraries>,
    pub watchdog: Watchdog,
}

#[derive(Clone)]
pub struct Options {
    pub template: Arc<Template>,
    pub seed: u64,
    /// The Unix time at which the clock starts.
    pub epoch: f64,
    /// Overrides the place's `Workspace.SignalBehavior`.
    pub defers_signals: Option<bool>,
}

/// State that a service declares for itself, made when it is first used.
#[derive(Default)]
pub struct States(RefCell<FxHashMap<TypeId, Rc<dyn Any>>>);

impl States {
    pub fn get<T: Default + 'static>(&self) -> Rc<RefCell<T>> {
        self.existing().unwrap_or_else(|| {
            let state = Rc::<RefCell<T>>::default();
            self.0.borrow_mut().insert(TypeId::of::<T>(), state.clone());
            state
        })
    }

    pub fn existing<T: 'static>(&self) -> Option<Rc<RefCell<T>>> {
        self.0.borrow().get(&TypeId::of::<T>())?.clone().downcast().ok()
    }
}

/// A server or a client: its own tree, modules and listeners.
pub struct Realm {
    pub(super) tree: RefCell<Tree>,
    pub(super) listeners: RefCell<Listeners>,
    pub(super) states: States,
}

pub struct World {
    pub(super) shared: Rc<Shared>,
    pub(super) template: Arc<Template>,
    pub(super) realms: RefCell<Vec<Rc<Realm>>>,
    pub(super) clock: Clock,
    pub(super) scheduler: Scheduler,
    pub(super) connections: RefCell<Connections>,
    pub(super) random: RefCell<Pcg32>,
    pub(super) defers_signals: bool,
    pub(super) defers_ancestry_signals: bool,
    /// Ids are unique across realms, so that a replicated instance keeps its own.
    next_instance: Cell<u32>,
    pub journal: RefCell<Vec<Entry>>,
    pub states: States,
}

impl World {
    pub(super) fn new(shared: Rc<Shared>, options: Options) -> Self {
        let Options { template, seed, epoch, defers_signals } = options;
        let tree = RefCell::new(Tree::new(template.clone()));
        let server = Realm { tree, listeners: RefCell::default(), states: States::default() };
        Self {
            shared,
            realms: RefCell::new(vec![Rc::new(server)]),
            clock: Clock::new(epoch),
            scheduler: Scheduler::default(),
            connections: RefCell::default(),
            random: RefCell::new(Pcg32::seed_from_u64(seed)),
            // `Default` means `Immediate`, says Roblox's `scripting/events/deferred` page.
            defers_signals: defers_signals.unwrap_or(template.signal_behavior == "Deferred"),
            defers_ancestry_signals: defers_signals.unwrap_or(template.signal_behavior.ends_with("Deferred")),
            next_instance: Cell::new(template.instance_count()),
            journal: RefCell::default(),
            states: States::default(),
            template,
        }
    }

    pub(super) fn new_instance_id(&self) -> Instance {
        Instance(self.next_instance.replace(self.next_instance.get() + 1))
    }

    pub fn watchdog(&self) -> &Watchdog {
        &self.shared.watchdog
    }
}

/// A native call, with the world and realm that it acts on. Borrows of either must end before
/// any script runs, since that script may call back in.
pub struct Scope<'a> {
    pub lua: &'a Lua,
    pub world: Rc<World>,
    pub(super) realm: Rc<Realm>,
}

impl<'a> Scope<'a> {
    #[inline]
    pub fn of(lua: &'a Lua) -> Result<Self> {
        let world: Rc<World> = lua.host().ok_or_else(|| Error::Message("no game is running".into()))?;
        let realm = world.realms.borrow()[usize::from(Context::current(lua).realm)].clone();
        Ok(Self { lua, world, realm })
    }

    pub(super) fn in_realm(&self, realm: u16) -> Self {
        Self { lua: self.lua, world: self.world.clone(), realm: self.world.realms.borrow()[usize::from(realm)].clone() }
    }

    #[inline]
    pub(super) fn tree(&self) -> cell::Ref<'_, Tree> {
        self.realm.tree.borrow()
    }

    #[inline]
    pub(super) fn tree_mut(&self) -> cell::RefMut<'_, Tree> {
        self.realm.tree.borrow_mut()
    }
}

impl Deref for Scope<'_> {
    type Target = Lua;
    #[inline]
    fn deref(&self) -> &Lua {
        self.lua
    }
}
