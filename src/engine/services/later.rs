//! Work that a service goes on with in a later frame.

use crate::engine::context::Context;
use crate::engine::scheduler::Queue;
use crate::engine::world::Scope;

impl Scope<'_> {
    /// Runs `job` as if a thread with that context did: in its realm, and on its test's account.
    pub(super) fn on_behalf_of(&self, context: Context, job: impl FnOnce(&Scope)) {
        let (thread, own) = (self.current_thread(), Context::current(self));
        context.apply(&thread);
        job(&self.in_realm(context.realm));
        own.apply(&thread);
    }

    /// Runs `job` on behalf of the running thread, once `seconds` have passed.
    pub(super) fn later(&self, queue: Queue, seconds: f64, job: impl FnOnce(&Scope) + 'static) {
        let context = Context::current(self);
        self.after(queue, seconds, move |scope, _| scope.on_behalf_of(context, job));
    }
}
