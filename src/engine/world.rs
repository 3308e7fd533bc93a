//! One running game, its realms, and the view of it that a native call gets.

use std::cell::{self, Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::clock::Clock;
use super::context::{Context, FIRST_SERVER, RealmId};
use super::globals::Environments;
use super::journal::{Entry, Observer};
use super::modules::Libraries;
use super::outside::Outside;
use super::replication::Link;
use super::scheduler::Scheduler;
use super::signal::{Connections, Listeners};
use super::states::States;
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
    /// What `RunService:IsStudio()` answers.
    pub is_studio: bool,
}

/// A server or a client: its own tree, modules and listeners.
pub struct Realm {
    pub(super) id: RealmId,
    /// A client's connection to its server. A server has none.
    pub(super) uplink: Option<Rc<Link>>,
    /// A server's connections to its clients, oldest first.
    pub(super) clients: RefCell<Vec<Rc<Link>>>,
    pub(super) phase: Cell<Phase>,
    pub(super) tree: RefCell<Tree>,
    pub(super) listeners: RefCell<Listeners>,
    pub(super) states: States,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// No Script runs.
    Idle,
    /// A client that has started only the scripts in `ReplicatedFirst`.
    Loading,
    Running,
    /// A server that is waiting for its `BindToClose` functions.
    Closing,
    /// A server that has shut down or crashed, or a client that has left.
    Closed,
}

impl Realm {
    fn new(id: RealmId, tree: Tree, uplink: Option<Rc<Link>>) -> Rc<Self> {
        let (clients, listeners, states) = Default::default();
        Rc::new(Self {
            id,
            uplink,
            clients,
            phase: Cell::new(Phase::Idle),
            tree: RefCell::new(tree),
            listeners,
            states,
        })
    }
}

pub struct World {
    pub(super) shared: Rc<Shared>,
    pub(super) template: Arc<Template>,
    pub(super) realms: RefCell<Vec<Rc<Realm>>>,
    /// The realms in which frames happen: the first server, and every other that has not closed.
    pub(super) live_realms: RefCell<Vec<RealmId>>,
    /// For each run of a Script, whether it has been stopped.
    pub(super) stopped_runs: RefCell<Vec<bool>>,
    pub(super) is_studio: bool,
    pub(super) clock: Clock,
    pub(super) scheduler: Scheduler,
    pub(super) connections: RefCell<Connections>,
    pub(super) random: RefCell<Pcg32>,
    pub(super) defers_signals: bool,
    pub(super) defers_ancestry_signals: bool,
    /// Whether `files` has a say in what any instance's members are.
    pub(super) has_extended_members: Cell<bool>,
    /// Ids are unique across realms, so that a replicated instance keeps its own.
    next_instance: Cell<u32>,
    pub journal: RefCell<Vec<Entry>>,
    /// Sees each entry as it happens, and says whether the journal should keep it.
    pub observer: RefCell<Option<Observer>>,
    /// Absent until a script first uses real I/O.
    pub outside: RefCell<Option<Rc<dyn Outside>>>,
    pub states: States,
}

impl World {
    pub(super) fn new(shared: Rc<Shared>, options: Options) -> Self {
        let Options { template, seed, epoch, defers_signals, is_studio } = options;
        Self {
            realms: RefCell::new(vec![Realm::new(FIRST_SERVER, Tree::new(template.clone()), None)]),
            live_realms: RefCell::new(vec![FIRST_SERVER]),
            stopped_runs: RefCell::default(),
            is_studio,
            clock: Clock::new(epoch, shared.environments.standalone.is_some()),
            scheduler: Scheduler::default(),
            connections: RefCell::default(),
            random: RefCell::new(Pcg32::seed_from_u64(seed)),
            // `Default` means `Immediate`, says Roblox's `scripting/events/deferred` page.
            defers_signals: defers_signals.unwrap_or(template.signal_behavior == "Deferred"),
            defers_ancestry_signals: defers_signals.unwrap_or(template.signal_behavior.ends_with("Deferred")),
            has_extended_members: Cell::new(false),
            next_instance: Cell::new(template.instance_count()),
            journal: RefCell::default(),
            states: States::default(),
            observer: RefCell::default(),
            outside: RefCell::default(),
            shared,
            template,
        }
    }

    /// Adds a realm. `uplink` is given the new realm's id, and makes it a client by returning a link.
    pub(super) fn add_realm(&self, tree: Tree, uplink: impl FnOnce(RealmId) -> Option<Rc<Link>>) -> Result<RealmId> {
        let mut realms = self.realms.borrow_mut();
        let id = RealmId::try_from(realms.len())
            .map_err(|_| Error::Message("there are too many servers and clients".into()))?;
        realms.push(Realm::new(id, tree, uplink(id)));
        self.live_realms.borrow_mut().push(id);
        Ok(id)
    }

    pub fn has_realm(&self, realm: RealmId) -> bool {
        usize::from(realm) < self.realms.borrow().len()
    }

    pub fn has_game(&self) -> bool {
        self.template.has_game
    }

    /// See [`super::Engine::standalone`].
    pub fn is_standalone(&self) -> bool {
        self.shared.environments.standalone.is_some()
    }

    pub fn unix_time(&self) -> f64 {
        self.clock.unix_time()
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
    #[inline(always)]
    pub fn of(lua: &'a Lua) -> Result<Self> {
        let world: Rc<World> = lua.host().ok_or_else(|| Error::Message("no game is running".into()))?;
        let realm = world.realms.borrow()[usize::from(Context::current(lua).realm)].clone();
        Ok(Self { lua, world, realm })
    }

    pub fn in_realm(&self, realm: RealmId) -> Self {
        Self { lua: self.lua, world: self.world.clone(), realm: self.world.realms.borrow()[usize::from(realm)].clone() }
    }

    /// This realm if it is a server, and otherwise the server that it is a client of.
    pub fn server(&self) -> Self {
        self.in_realm(self.realm.uplink.as_ref().map_or(self.realm.id, |link| link.server))
    }

    pub(super) fn live_realms(&self) -> Vec<Self> {
        self.world.live_realms.borrow().iter().map(|&realm| self.in_realm(realm)).collect()
    }

    pub fn realm_id(&self) -> RealmId {
        self.realm.id
    }

    #[inline]
    pub(super) fn is_client(&self) -> bool {
        self.realm.uplink.is_some()
    }

    /// The player whose client this is.
    pub fn local_player(&self) -> Option<Instance> {
        self.realm.uplink.as_ref().map(|link| link.player)
    }

    /// Such as `server`, `server 2` or `client Ada`.
    pub fn realm_name(&self) -> String {
        self.local_player()
            .map_or_else(|| self.server_name(), |player| format!("client {}", self.server().name_of(player)))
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
