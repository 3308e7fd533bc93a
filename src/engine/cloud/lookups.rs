//! The quick calls to Roblox's web services, such as those for badges, groups and prices.
//!
//! Only Roblox knows most of the answers. A test describes them beforehand, as with `world.user`, or else the call is a
//! gap.

use crate::engine::core::context::Context;
use crate::engine::core::reply::Reply;
use crate::engine::core::scheduler::Queue;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::engine::dom::tree::Instance;
use crate::event::Gap;
use crate::vm::{Result, Ret};

/// Seconds that each call takes. That is longer than a game is given to start, so a test can still describe the answer
/// to a call that the game made as it started.
pub const ROUND_TRIP: f64 = 0.15;

/// Adds to a gap's name what a test can do to avoid it, such as `world.user gives a policy`.
pub fn gap_unless(gap: Gap, remedy: &str) -> Gap {
    gap.when(format!("unless {remedy}"))
}

/// Ends a call whose `result` is already known, by yielding for a round trip.
pub fn answer(scope: &Scope, result: impl Into<Payload>) -> Result<Ret> {
    let (reply, results) = (Reply::default(), vec![result.into()]);
    let awaited = reply.clone();
    scope.after_for_caller(Queue::Legacy, ROUND_TRIP, move |scope| reply.give(scope, Ok(results)));
    awaited.take(scope, || scope.yielding_thread())
}

impl Scope<'_> {
    /// Ends a method of `this` by yielding for `seconds`. `find` runs only then, so that a test can still describe what
    /// a game asked about as it started. If it finds nothing, that is a gap, whose name ends with `remedy`.
    pub(in crate::engine) fn look_up(
        &self,
        this: Instance,
        seconds: f64,
        remedy: &'static str,
        find: impl FnOnce(&Scope) -> Option<Payload> + 'static,
    ) -> Result<Ret> {
        let (thread, traceback) = (self.yielding_thread()?, self.traceback());
        let member = self.member_of(this, &self.function_name());
        self.after_for_caller(Queue::Task, seconds, move |scope| match find(scope) {
            Some(found) => {
                scope.push(&found);
                scope.wake(&thread, 1);
            }
            None if scope.can_wake(&thread) => {
                let gap = scope.gap_at(Context::of(&thread), gap_unless(member, remedy), traceback);
                scope.wake_with_error(&thread, gap.into_message(scope));
            }
            None => {}
        });
        Ok(Ret::Yield)
    }
}
