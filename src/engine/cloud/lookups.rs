//! Calls that ask Roblox about something which only the world's driver can describe.

use crate::engine::core::context::Context;
use crate::engine::core::scheduler::Queue;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::engine::dom::tree::Instance;
use crate::event::Gap;
use crate::vm::{Result, Ret};

/// A member's gap, with the call of a test that would close it.
pub fn undescribed(member: Gap, describer: &str) -> Gap {
    member.when(format!("unless {describer}"))
}

impl Scope<'_> {
    /// Ends a method of `this` by yielding for `seconds`. `find` runs only then, so that a spec can
    /// still describe what a game asked about as it started. If it finds nothing, that is a gap.
    pub(in crate::engine) fn look_up(
        &self,
        this: Instance,
        seconds: f64,
        describer: &'static str,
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
                let gap = scope.gap_at(Context::of(&thread), undescribed(member, describer), traceback);
                scope.wake_with_error(&thread, gap.into_message(scope));
            }
            None => {}
        });
        Ok(Ret::Yield)
    }
}
