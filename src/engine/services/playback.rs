//! Sounds and videos that are playing. How far one has got, and whether it has ended, depend on
//! its asset, so once time has passed these are gaps.

use rustc_hash::FxHashMap;

use crate::engine::clock::{FRAME, Ticks};
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::Result;

#[derive(Clone, Copy, Default)]
struct Playback {
    /// The frame in which it was last started or moved. One that the place saved as playing has 0.
    since: Ticks,
    /// Whether it had moved on from its stored position when it was last stopped or started.
    has_advanced: bool,
}

#[derive(Default)]
struct Playbacks(FxHashMap<Instance, Playback>);

pub fn bind(api: &mut Api) {
    for class in ["Sound", "VideoFrame"] {
        api.class(class)
            .guard("Playing", |scope, this| {
                let may_have_ended = has_run_on(scope, this) && !scope.get::<bool>(this, "Looped")?;
                gap_if(may_have_ended, scope, this, "Playing")
            })
            .setter("Playing", |scope, this, value| {
                restart(scope, this, has_advanced(scope, this));
                scope.store_named(this, "Playing", value)
            })
            .guard("TimePosition", |scope, this| gap_if(has_advanced(scope, this), scope, this, "TimePosition"))
            .setter("TimePosition", |scope, this, value| {
                restart(scope, this, false);
                scope.store_named(this, "TimePosition", value)
            });
    }
}

fn frame(scope: &Scope) -> Ticks {
    scope.world.clock.now() / FRAME
}

fn playback(scope: &Scope, this: Instance) -> Playback {
    scope.realm.states.get::<Playbacks>().borrow().0.get(&this).copied().unwrap_or_default()
}

fn restart(scope: &Scope, this: Instance, has_advanced: bool) {
    scope.realm.states.get::<Playbacks>().borrow_mut().0.insert(this, Playback { since: frame(scope), has_advanced });
}

/// Whether it is playing, and has been for a frame or more.
fn has_run_on(scope: &Scope, this: Instance) -> bool {
    let stored = scope.class_of(this).property("Playing").and_then(|playing| scope.tree().stored(this, playing));
    stored == Some(true.into()) && playback(scope, this).since < frame(scope)
}

fn has_advanced(scope: &Scope, this: Instance) -> bool {
    playback(scope, this).has_advanced || has_run_on(scope, this)
}

fn gap_if(is_unknown: bool, scope: &Scope, this: Instance, name: &str) -> Result<()> {
    if is_unknown { Err(scope.gap(scope.member_name(this, name))) } else { Ok(()) }
}
