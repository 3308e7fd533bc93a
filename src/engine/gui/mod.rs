//! Where GUI objects are, and how large: `AbsoluteSize`, `AbsolutePosition` and the like.
//!
//! A script reads one of those properties, and it is worked out then, from the stored properties in the tree. `sizing`
//! sizes one object, `layouts` arranges a container's children, and `placement` goes from the screen down. The results
//! are kept until some GUI changes, so a game that never reads them pays nothing.
//!
//! A length that cannot be known, such as that of text, is NaN. Arithmetic then makes exactly the lengths that depend
//! on it NaN too, and reading one of those is a gap.

mod layouts;
mod placement;
mod sizing;

use std::collections::BTreeMap;

use glam::Vec2;

use super::core::journal::Happening;
use super::core::signal::Topic;
use super::core::world::Scope;
use super::datatypes::Vector2;
use super::dom::reflection::Api;
use super::dom::tree::{Instance, Tree};
use super::dom::value::Value;
use super::space::{self, TOP_BAR};
use crate::engine::core::frames::{Needed, Step};
use placement::Placements;

type Measure = fn(&mut Placements, &Tree, Instance) -> Vec2;

const MEASURES: &[(&str, &str, Measure)] = &[
    ("GuiBase2d", "AbsolutePosition", |all, tree, this| all.place(tree, this).position),
    ("GuiBase2d", "AbsoluteSize", |all, tree, this| all.place(tree, this).size),
    ("GuiBase2d", "AbsoluteRotation", |all, tree, this| Vec2::splat(all.place(tree, this).rotation)),
    ("ScrollingFrame", "AbsoluteCanvasSize", Placements::canvas_size),
    ("ScrollingFrame", "AbsoluteWindowSize", Placements::window_size),
    ("UIGridStyleLayout", "AbsoluteContentSize", |all, tree, this| all.summary(tree, this).content),
    ("UIGridLayout", "AbsoluteCellSize", |all, tree, this| all.summary(tree, this).cell_size),
    ("UIGridLayout", "AbsoluteCellCount", |all, tree, this| all.summary(tree, this).cell_count),
];

#[derive(Default)]
struct Cache {
    revision: u64,
    placements: Placements,
}

/// The measures that scripts listen to, and the value that each was last seen to have.
#[derive(Default)]
struct Watched {
    revision: u64,
    values: BTreeMap<(Instance, &'static str), Option<Value>>,
    /// The measures whose signals fired most recently, each with the frame in which it did.
    announced: BTreeMap<(Instance, &'static str), u64>,
}

pub fn bind(api: &mut Api) {
    for &(class, name, _) in MEASURES {
        api.class(class).on_listen(name, watch).getter(name, &[], move |scope, this| {
            measure(scope, this, name).ok_or_else(|| scope.gap(scope.member_of(this, name)))
        });
    }
    api.class("UIGridStyleLayout").method("ApplyLayout", |scope, _| scope.ret(()));
    api.class("GuiService").method("GetGuiInset", |scope, _| scope.ret((Vector2(TOP_BAR), Vector2::default())));
}

fn revision(scope: &Scope) -> u64 {
    let has_met_surface = scope.realm.states.get::<Cache>().borrow().placements.has_met_surface;
    space::gui_revision(scope, has_met_surface)
}

fn measure(scope: &Scope, instance: Instance, name: &str) -> Option<Value> {
    let (cache, revision) = (scope.realm.states.get::<Cache>(), revision(scope));
    let mut cache = cache.borrow_mut();
    if cache.revision != revision {
        cache.revision = revision;
        cache.placements.forget();
    }
    let (.., measure) = MEASURES.iter().find(|(_, candidate, _)| *candidate == name)?;
    let lengths = measure(&mut cache.placements, &scope.tree(), instance) + 0.0;
    lengths.is_finite().then(|| if name == "AbsoluteRotation" { lengths.x.into() } else { Vector2(lengths).into() })
}

fn watch(scope: &Scope, instance: Instance, name: &'static str) -> bool {
    let value = measure(scope, instance, name);
    let is_known = value.is_some();
    let watched = scope.realm.states.get::<Watched>();
    let mut watched = watched.borrow_mut();
    // With no listener left, the remembered value is out of date. But keep it if its signal has only just fired, as
    // between one `Wait` and the next.
    let was_just_announced = watched.announced.get(&(instance, name)) == Some(&scope.world.clock.frame());
    if !was_just_announced && !scope.has_listeners(instance, &Topic::Property(name)) {
        watched.values.remove(&(instance, name));
    }
    watched.values.entry((instance, name)).or_insert(value);
    is_known
}

pub const ANNOUNCE_CHANGES: Step = Step {
    run: |_, frame| frame.realms.iter().for_each(announce_changes),
    needed: |scope| Needed::now_if(scope.is_any_live_realm(may_have_changed)),
};

fn may_have_changed(scope: &Scope) -> bool {
    let watched = scope.realm.states.existing::<Watched>();
    watched.is_some_and(|watched| watched.borrow().revision != revision(scope))
}

/// Fires the signals of the measures that have changed since the last frame.
fn announce_changes(scope: &Scope) {
    if !may_have_changed(scope) {
        return;
    }
    let (watched, mut changed) = (scope.realm.states.get::<Watched>(), Vec::new());
    watched.borrow_mut().revision = revision(scope);
    watched.borrow_mut().values.retain(|&(instance, name), old| {
        if !scope.is_watched(instance) {
            return false;
        }
        let new = measure(scope, instance, name);
        if new.is_none() && old.is_some() {
            scope.record(Happening::NeverFires { gap: scope.member_of(instance, name), needs_a_player: false });
        }
        if new.is_some() && new != *old {
            changed.push((instance, name));
        }
        *old = new;
        true
    });
    watched.borrow_mut().announced = changed.iter().map(|&measure| (measure, scope.world.clock.frame())).collect();
    changed.into_iter().for_each(|(instance, name)| scope.announce_change(instance, name));
}
