//! Players, their characters, and what both carry.

mod accessories;
mod character;
mod humanoid;
mod joining;
mod limbs;
mod rig;
mod spawning;
mod teams;
mod tools;

use glam::Vec3;

pub use joining::Arrival;
pub use tools::{pick_up_tool, press_tool, release_tool};

use super::context::Context;
use super::reflection::{Api, Class};
use super::services::space::check_placed;
use super::tree::Instance;
use super::value::Value;
use super::world::Scope;
use crate::vm::{Result, Ret};

/// The local player's `GetMouse()`, whose place on the screen needs the engine.
#[derive(Default)]
struct Mouse(Option<Instance>);

/// A world has one once code that is not the game's own Scripts has found a player.
#[derive(Default)]
struct FoundPlayer;

fn note_found_player(scope: &Scope) {
    if !Context::current(scope).is_boot {
        scope.world.states.get::<FoundPlayer>();
    }
}

fn list_players(scope: &Scope, _: Instance) -> Result<Ret> {
    let players = scope.players();
    if !players.is_empty() {
        note_found_player(scope);
    }
    scope.ret(players)
}

pub fn bind(api: &mut Api) {
    accessories::bind(api);
    character::bind(api);
    humanoid::bind(api);
    joining::bind(api);
    limbs::bind(api);
    rig::bind(api);
    teams::bind(api);
    tools::bind(api);
    api.class("Players")
        .getter("LocalPlayer", &[], |scope, _| Ok(scope.local_player()))
        .method("GetPlayers", list_players)
        .method("players", list_players)
        .method("GetPlayerByUserId", |scope, _| {
            scope.ret(scope.player_with_id(scope.arg(2)?).inspect(|_| note_found_player(scope)))
        })
        .method("GetPlayerFromCharacter", player_from_character)
        .method("playerFromCharacter", player_from_character);
    api.class("Player")
        .stored("UserId", 0.0)
        .stored("DisplayName", "")
        .stored("CharacterAppearanceId", 0.0)
        .stored("FollowUserId", 0.0)
        .stored("GameplayPaused", false)
        .stored("ReplicationFocus", Value::Nil)
        .method("GetMouse", |scope, this| scope.ret(scope.mouse().filter(|_| scope.local_player() == Some(this))))
        .method("GetNetworkPing", |scope, this| {
            if scope.local_player().is_some_and(|own| own != this) {
                return Err(scope.gap("Player.GetNetworkPing(on a client, for another player)"));
            }
            scope.ret(scope.conditions().latency * 2.0)
        })
        .method("DistanceFromCharacter", |scope, this| {
            let point: Vec3 = scope.arg(2)?;
            let head = scope.character_of(this).and_then(|character| scope.part_named(character, "Head"));
            head.map_or(Ok(()), |head| check_placed(scope, head, this, "DistanceFromCharacter"))?;
            scope.ret(head.map_or(Ok(0.0), |head| scope.get(head, "Position").map(|at: Vec3| at.distance(point)))?)
        });
}

fn player_from_character(scope: &Scope, _: Instance) -> Result<Ret> {
    scope.ret(scope.opt(2)?.and_then(|character| scope.player_of(character)))
}

/// An instance is about to get a new parent.
#[inline]
pub fn before_move(scope: &Scope, instance: Instance, class: &Class, parent: Option<Instance>) {
    if class.name == "Player" && parent.is_none() {
        joining::removing(scope, instance);
    }
}

/// An instance has a new parent.
#[inline]
pub fn after_move(scope: &Scope, instance: Instance, class: &Class, old: Option<Instance>) {
    match class.name {
        "Player" => joining::moved(scope, instance),
        // Only a gap can go wrong here, and it is in the journal.
        "Tool" => _ = tools::moved(scope, instance, old),
        "Team" => _ = teams::moved(scope, instance, old),
        "Accessory" => _ = accessories::moved(scope, instance),
        _ => {
            humanoid::something_moved(scope, instance);
            old.into_iter().for_each(|old| limbs::something_left(scope, instance, old));
        }
    }
}

impl Scope<'_> {
    pub fn has_found_player(&self) -> bool {
        self.world.states.existing::<FoundPlayer>().is_some()
    }

    fn children_of_class(&self, parent: Option<Instance>, class: &str) -> Vec<Instance> {
        let tree = self.tree();
        parent
            .iter()
            .flat_map(|&parent| tree.node(parent).children())
            .filter(|&it| tree.node(it).class.is_a(class))
            .collect()
    }

    fn part_named(&self, model: Instance, name: &str) -> Option<Instance> {
        self.tree().find_child(model, name.as_bytes()).filter(|&part| self.class_of(part).is_a("BasePart"))
    }

    /// A reference that is always stored, so that reading it cannot fail.
    fn reference(&self, instance: Instance, property: &str) -> Option<Instance> {
        self.read_named(instance, property).ok()?.get()
    }

    fn add_child(&self, parent: Instance, class: &str, name: &str) -> Instance {
        let child = self.create(Class::of(class));
        self.rename(child, name.into());
        self.move_instance(child, Some(parent));
        child
    }

    /// Clones into `target` each child of `source` that is `wanted`.
    fn copy_children(
        &self,
        source: Option<Instance>,
        target: Instance,
        wanted: impl Fn(Instance) -> bool,
    ) -> Result<()> {
        for child in self.children_of_class(source, "Instance").into_iter().filter(|&child| wanted(child)) {
            self.clone_instance(child)?.into_iter().for_each(|copy| self.move_instance(copy, Some(target)));
        }
        Ok(())
    }

    fn starter_child(&self, class: &str) -> Option<Instance> {
        self.tree().child_of_class(self.find_service("StarterPlayer")?, class)
    }

    fn players(&self) -> Vec<Instance> {
        self.children_of_class(self.find_service("Players"), "Player")
    }

    pub(super) fn player_with_id(&self, user_id: f64) -> Option<Instance> {
        self.players().into_iter().find(|&player| self.get(player, "UserId").ok() == Some(user_id))
    }

    pub(super) fn mouse(&self) -> Option<Instance> {
        let mouse = self.realm.states.get::<Mouse>();
        self.is_client().then(|| *mouse.borrow_mut().0.get_or_insert_with(|| self.create(Class::of("PlayerMouse"))))
    }

    pub(super) fn player_of(&self, character: Instance) -> Option<Instance> {
        self.players().into_iter().find(|&player| self.character_of(player) == Some(character))
    }

    pub(super) fn character_of(&self, player: Instance) -> Option<Instance> {
        self.reference(self.present(player).ok()?, "Character")
    }

    pub(super) fn backpack_of(&self, player: Instance) -> Option<Instance> {
        self.tree().child_of_class(player, "Backpack")
    }
}
