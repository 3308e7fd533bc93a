//! The members that the simulator implements, as each service's file declares them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::engine::tree::Instance;
use crate::engine::value::Value;
use crate::engine::world::Scope;
use crate::engine::{boot, instance, players, remotes, services};
use crate::vm::{Result, Ret};

pub type MethodBody = fn(&Scope, Instance) -> Result<Ret>;
pub type Hook = fn(&Scope, Instance) -> Result<()>;
pub type ListenHook = fn(&Scope, Instance, &'static str) -> bool;
/// Is given the value that the property had.
pub type ChangeHook = fn(&Scope, Instance, &Value) -> Result<()>;
pub type Getter = Box<dyn Fn(&Scope, Instance) -> Result<Value> + Send + Sync>;
pub type Setter = Box<dyn Fn(&Scope, Instance, Value) -> Result<()> + Send + Sync>;

#[derive(Default)]
pub struct PropertyBinding {
    pub get: Option<Getter>,
    /// Replaces plain storing. The value has already been checked and converted.
    pub set: Option<Setter>,
    /// For a stored property that has no default in the database.
    pub default: Option<Value>,
    /// Whether the database's default is not to be trusted, so that the property is a gap.
    pub is_unknowable: bool,
    /// The stored properties that `get` reads. When one changes, so may this.
    pub sources: Vec<&'static str>,
    /// Runs before a script reads it, and may refuse.
    pub guard: Option<Hook>,
    /// Runs before each listener is added, and says whether its changes will be announced.
    pub on_listen: Option<ListenHook>,
    /// These run around each change of the stored value, in whichever realm, whoever made it.
    pub before_change: Option<Hook>,
    pub after_change: Option<ChangeHook>,
}

#[derive(Clone, Copy, Default)]
pub struct EventBinding {
    /// Runs before each listener is added, and may refuse it.
    pub on_listen: Option<Hook>,
    /// Whether it fires only when the driver asks, where Roblox would fire it unasked.
    pub is_on_request: bool,
    /// Whether Roblox too fires it only for something that a player does.
    pub needs_a_player: bool,
}

#[derive(Default)]
pub struct ClassApi {
    pub(super) methods: FxHashMap<&'static str, MethodBody>,
    /// Callbacks too: for these, the hook runs after one is set.
    pub(super) events: FxHashMap<&'static str, EventBinding>,
    pub(super) properties: FxHashMap<&'static str, PropertyBinding>,
}

#[derive(Default)]
pub struct Api(FxHashMap<&'static str, ClassApi>);

static API: LazyLock<Api> = LazyLock::new(|| {
    let mut api = Api::default();
    instance::bind(&mut api);
    boot::bind(&mut api);
    players::bind(&mut api);
    remotes::bind(&mut api);
    services::bind(&mut api);
    api
});

impl Api {
    pub fn class(&mut self, name: &'static str) -> &mut ClassApi {
        self.0.entry(name).or_default()
    }

    pub(super) fn of(class: &str) -> Option<&'static ClassApi> {
        API.0.get(class)
    }
}

impl ClassApi {
    pub fn method(&mut self, name: &'static str, body: MethodBody) -> &mut Self {
        self.methods.insert(name, body);
        self
    }

    /// Declares that the simulator fires these events whenever Roblox would.
    pub fn events(&mut self, names: &[&'static str]) -> &mut Self {
        self.events.extend(names.iter().map(|&name| (name, EventBinding::default())));
        self
    }

    pub fn events_on_request(&mut self, names: &[&'static str]) -> &mut Self {
        self.events.extend(
            names
                .iter()
                .map(|&name| (name, EventBinding { on_listen: None, is_on_request: true, needs_a_player: true })),
        );
        self
    }

    pub fn event_on_request_with(&mut self, name: &'static str, on_listen: Hook) -> &mut Self {
        self.events
            .insert(name, EventBinding { on_listen: Some(on_listen), is_on_request: true, ..EventBinding::default() });
        self
    }

    pub fn event_with(&mut self, name: &'static str, on_listen: Hook) -> &mut Self {
        self.events.insert(name, EventBinding { on_listen: Some(on_listen), ..EventBinding::default() });
        self
    }

    /// A property that only holds what it is given. An enum's default is the item's name, since binding must
    /// not wait for the database.
    pub fn stored(&mut self, name: &'static str, default: impl Into<Value>) -> &mut Self {
        self.properties.entry(name).or_default().default = Some(default.into());
        self
    }

    /// A property that is worked out from `sources`, or from something that is not a property.
    pub fn getter<T: Into<Value>>(
        &mut self,
        name: &'static str,
        sources: &[&'static str],
        get: impl Fn(&Scope, Instance) -> Result<T> + Send + Sync + 'static,
    ) -> &mut Self {
        let binding = self.properties.entry(name).or_default();
        binding.get = Some(Box::new(move |scope, instance| get(scope, instance).map(Into::into)));
        binding.sources = sources.to_vec();
        self
    }

    pub fn setter(
        &mut self,
        name: &'static str,
        set: impl Fn(&Scope, Instance, Value) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.properties.entry(name).or_default().set = Some(Box::new(set));
        self
    }

    pub fn unknowable(&mut self, name: &'static str) -> &mut Self {
        self.properties.entry(name).or_default().is_unknowable = true;
        self
    }

    pub fn guard(&mut self, name: &'static str, guard: Hook) -> &mut Self {
        self.properties.entry(name).or_default().guard = Some(guard);
        self
    }

    pub fn on_listen(&mut self, name: &'static str, hook: ListenHook) -> &mut Self {
        self.properties.entry(name).or_default().on_listen = Some(hook);
        self
    }

    /// Declares that these properties can change without their signals firing.
    pub fn unannounced(&mut self, names: &[&'static str]) -> &mut Self {
        names.iter().fold(self, |class, name| class.on_listen(name, |_, _, _| false))
    }

    pub fn before_change(&mut self, name: &'static str, hook: Hook) -> &mut Self {
        self.properties.entry(name).or_default().before_change = Some(hook);
        self
    }

    /// Unlike a setter, this also runs on a client when the server's change arrives.
    pub fn after_change(&mut self, name: &'static str, hook: ChangeHook) -> &mut Self {
        self.properties.entry(name).or_default().after_change = Some(hook);
        self
    }

    /// A second name for another property.
    pub fn alias(&mut self, name: &'static str, target: &'static str) -> &mut Self {
        self.getter(name, &[target], move |scope, instance| scope.read_named(instance, target));
        self.setter(name, move |scope, instance, value| scope.write_named(instance, target, value))
    }
}
