//! What scripts print, and the errors that end their threads. Both go into the journal, and to whoever listens.

use super::context::Context;
use super::hooks::Hooks;
use super::journal::{Happening, MessageType};
use super::world::Scope;
use crate::engine::dom::value::Text;

/// Something has been printed in this realm.
pub static PRINTED: Hooks<fn(&Scope, MessageType, Text)> = Hooks::new();
/// An error has ended a thread of this realm. It is given the message and the traceback.
pub static RAISED: Hooks<fn(&Scope, &str, &str)> = Hooks::new();

impl Scope<'_> {
    pub(in crate::engine) fn print(&self, kind: MessageType, text: Vec<u8>) {
        self.print_for(Context { realm: self.realm.id, ..Context::current(self) }, kind, text);
    }

    /// As [`Self::print`], for a thread that is not the running one.
    pub(in crate::engine) fn print_for(&self, context: Context, kind: MessageType, text: Vec<u8>) {
        let message = Text::from(&*text);
        self.record_for(context, Happening::Printed { kind, text });
        for hook in PRINTED.each() {
            hook(&self.in_realm(context.realm), kind, message.clone());
        }
    }

    /// Prints a warning that comes from the engine, and not from a script's `warn`.
    pub(in crate::engine) fn warn(&self, message: String) {
        self.print(MessageType::Warning, message.into_bytes());
    }

    pub fn report_error(&self, context: Context, message: String, traceback: String) {
        // Past the deadline every thread is stopped with an error, which is not that thread's fault.
        if self.world.watchdog().has_expired() {
            return;
        }
        self.record_for(context, Happening::Error { message: message.clone(), traceback: traceback.clone() });
        for hook in RAISED.each() {
            hook(&self.in_realm(context.realm), &message, &traceback);
        }
    }
}
