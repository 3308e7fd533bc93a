//! The quick calls to Roblox's web services, such as those for badges, groups and text filtering.

use crate::engine::core::reply::Reply;
use crate::engine::core::scheduler::Queue;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::vm::{Result, Ret};

/// Seconds that each call takes: longer than a game is given to start, so that a spec can still describe its answer.
pub const ROUND_TRIP: f64 = 0.15;

/// Ends a call by yielding, and giving `result` after a round trip.
pub fn answer(scope: &Scope, result: impl Into<Payload>) -> Result<Ret> {
    let (reply, results) = (Reply::default(), vec![result.into()]);
    let awaited = reply.clone();
    scope.after_for_caller(Queue::Legacy, ROUND_TRIP, move |scope| reply.give(scope, Ok(results)));
    awaited.take(scope, || scope.yielding_thread())
}

pub fn dictionary<'a>(entries: impl IntoIterator<Item = (&'a str, Payload)>) -> Payload {
    Payload::Dictionary(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}
