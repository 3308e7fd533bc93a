//! Which pieces of Roblox's own interface a client shows.

use rustc_hash::FxHashMap;

use super::on_client;
use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::reflection::Api;
use crate::event::Gap;
use crate::vm::Kind;

/// What was last set for `All`, and for each piece since then.
#[derive(Default)]
struct Shown(FxHashMap<&'static str, bool>);

pub fn bind(api: &mut Api) {
    api.class("StarterGui")
        .method("SetCoreGuiEnabled", |scope, this| {
            on_client(scope, this, "SetCoreGuiEnabled")?;
            let (piece, shown) = (enum_arg(scope, 2, "CoreGuiType")?.name(), scope.realm.states.get::<Shown>());
            scope.expect(3, Kind::Boolean)?;
            if piece == "All" {
                shown.borrow_mut().0.clear();
            }
            shown.borrow_mut().0.insert(piece, scope.is_truthy(3));
            scope.ret(())
        })
        .method("GetCoreGuiEnabled", |scope, this| {
            on_client(scope, this, "GetCoreGuiEnabled")?;
            let piece = enum_arg(scope, 2, "CoreGuiType")?.name();
            let answer = is_shown(scope, piece);
            if piece == "All" && scope.realm.states.get::<Shown>().borrow().0.values().any(|&it| it != answer) {
                return Err(scope.gap(Gap::of("StarterGui", "GetCoreGuiEnabled")));
            }
            scope.ret(answer)
        });
}

pub fn is_shown(scope: &Scope, piece: &str) -> bool {
    let shown = scope.realm.states.get::<Shown>();
    [piece, "All"].into_iter().find_map(|name| shown.borrow().0.get(name).copied()).unwrap_or(true)
}
