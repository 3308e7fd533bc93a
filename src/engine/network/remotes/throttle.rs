//! The limit on how fast a client may send, from "Throttling" in Roblox's `RemoteEvent` page.

use std::collections::VecDeque;

use crate::engine::core::clock::{Ticks, to_ticks};
use crate::engine::core::world::Scope;

pub const EVENTS_PER_SECOND: usize = 500;

/// When a client's latest events left it. Unreliable and reliable events each have their own allowance.
#[derive(Default)]
struct Departures([VecDeque<Ticks>; 2]);

/// When an event that `sender` fires now may leave.
pub fn departure(sender: &Scope, is_reliable: bool) -> Ticks {
    let now = sender.world.clock.now();
    if !sender.is_client() {
        return now;
    }
    let departures = sender.realm.states.get::<Departures>();
    let latest = &mut departures.borrow_mut().0[usize::from(is_reliable)];
    let oldest = if latest.len() == EVENTS_PER_SECOND { latest.pop_front() } else { None };
    let time = oldest.map_or(now, |oldest| now.max(oldest + to_ticks(1.0)));
    latest.push_back(time);
    time
}
