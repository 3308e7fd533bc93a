//! The simulated Roblox engine. It knows nothing of tests.
//!
//! A [`Template`] is the place, prepared once and shared by every worker. An [`Engine`] is one
//! worker's VM, with Roblox's globals in it. A [`World`] is one game running in that VM: it owns
//! the clock, the scheduler and a realm for each server and client, and is thrown away after use.
//!
//! Whatever a world cannot do faithfully it refuses with [`Scope::gap`], and everything that an
//! observer may want to know about is written to its journal.

mod boot;
mod clock;
mod context;
mod datatypes;
mod files;
mod globals;
mod handles;
mod instance;
mod journal;
mod modules;
mod outside;
mod parallel;
mod payload;
mod players;
mod reflection;
mod remotes;
mod replication;
mod reply;
mod scheduler;
mod services;
mod signal;
mod states;
mod text;
mod threads;
mod tree;
mod value;
mod variant;
mod waits;
mod walk;
mod world;

use std::rc::Rc;
use std::time::Duration;

pub use context::{Context, Origin, RealmId};
pub use datatypes::UniqueId;
pub use datatypes::members::{Functions, push_metatable};
pub use files::{Implementation, default_value};
pub use journal::{Entry, GAP_MESSAGE, Happening, MessageType, names_of_gap};
pub use modules::counters::{Counting, counters_global};
pub use modules::{LOAD_FAILED, Libraries, ModuleId, NoLibraries, Script};
pub use outside::{Outside, Pending};
pub use players::Arrival;
pub use reflection::manual;
pub use replication::Conditions;
pub use scheduler::{Sleeper, Stop};
pub use services::ACTING_CONTROLS;
pub use services::CLOUD_CONTROLS;
pub use services::run_service::Dormant;
pub use services::test_service::TEST_SERVICE_PREFIX;
pub use threads::Ending;
pub use tree::{Instance, Template};
pub use waits::{Awaited, Wait};
pub use world::{Options, Scope, World};

use crate::cancellation::Cancellation;
use crate::vm::{self, GiveUp, Vm, Watchdog};

/// Decodes the reflection database, and lists the members of the classes that nearly every spec meets.
/// That is otherwise done when it is first needed.
pub fn warm_up() {
    for class in ["DataModel", "ReplicatedStorage", "Folder", "ModuleScript"] {
        reflection::Class::of(class).default_name();
    }
}

pub struct Engine {
    vm: Vm,
    shared: Rc<world::Shared>,
}

impl Engine {
    pub fn new(memory_limit: usize, libraries: Rc<dyn Libraries>, cancellation: Cancellation) -> Result<Self, String> {
        reflection::prepare();
        Self::on(Vm::new(memory_limit), libraries, cancellation, false)
    }

    /// An engine for one script with no game, as other hosts of Luau run it. Time is real and has no
    /// frames. All modules share one table of globals, which starts with only Luau's own.
    pub fn standalone(libraries: Rc<dyn Libraries>, cancellation: Cancellation) -> Result<Self, String> {
        Self::on(Vm::new(usize::MAX), libraries, cancellation, true)
    }

    fn on(
        vm: Vm,
        libraries: Rc<dyn Libraries>,
        cancellation: Cancellation,
        is_standalone: bool,
    ) -> Result<Self, String> {
        let watchdog = Watchdog::new(&vm, cancellation);
        let shared = vm.enter(|lua| {
            let standalone = is_standalone.then(|| globals::copy_for_standalone(lua));
            datatypes::install(lua);
            handles::install(lua);
            let environments = globals::install(lua, standalone);
            lua.push_guard(threads::finish_guarded);
            let guard = lua.hold_top();
            let log_error_metatable = services::log_service::error_metatable(lua);
            Ok(Rc::new(world::Shared { environments, guard, log_error_metatable, libraries, watchdog }))
        })?;
        Ok(Self { vm, shared })
    }

    /// Sets the memory and real time past which the watchdog stops the next world's code.
    pub fn allow(&self, bytes: usize, time: Duration, give_up: Option<GiveUp>) {
        // Luau refuses only well past that, so that there is room to report what was stopped.
        self.vm.allow_memory(bytes.saturating_mul(3));
        self.shared.watchdog.allow(bytes, time, give_up);
    }

    /// Runs `body` as the server of a fresh world, of which nothing is left afterwards.
    pub fn with_world<T>(&self, options: Options, body: impl FnOnce(&Scope) -> vm::Result<T>) -> Result<T, String> {
        self.vm.set_host(Some(Rc::new(World::new(self.shared.clone(), options))));
        let result = self.vm.enter(|lua| {
            let scope = Scope::of(lua)?;
            globals::seed_math_random(&scope);
            body(&scope)
        });
        self.vm.set_host(None);
        self.vm.collect_garbage_if_large();
        result
    }
}
