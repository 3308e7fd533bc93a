//! The record of what a world printed, raised and could not do. It is kept in Rust, where no
//! `pcall` can hide an entry.

use std::rc::Rc;

use super::context::Context;
use super::reflection::Class;
use super::tree::Instance;
use super::world::Scope;
use crate::vm::Error;

/// How the error that a gap raises ends.
pub const GAP_MESSAGE: &str = "needs the Roblox engine: perilune does not simulate it";

pub type Observer = Rc<dyn Fn(&Scope, &Entry) -> bool>;

pub struct Entry {
    /// That of the thread that it happened in.
    pub context: Context,
    pub what: Happening,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MessageType {
    Output,
    Info,
    Warning,
    Error,
}

impl MessageType {
    pub fn is_warning(self) -> bool {
        matches!(self, Self::Warning | Self::Error)
    }
}

pub enum Happening {
    Printed {
        kind: MessageType,
        text: Vec<u8>,
    },
    /// An error that ended a thread, with nobody to catch it.
    Error {
        message: String,
        traceback: String,
    },
    /// The error behind a failed `require`, whose own traceback ends at the call.
    LoadFailed {
        message: String,
        traceback: String,
    },
    /// An error that was raised again in another thread, such as the one that invoked a remote.
    PassedOn {
        message: String,
        traceback: String,
    },
    /// Something that was sent through a remote did not arrive as it was sent.
    Dropped {
        what: String,
        traceback: String,
    },
    /// Real I/O, such as a child process, that the driver had to end.
    LeftRunning {
        what: String,
        traceback: String,
    },
    /// The driver did something that only a simulator can, such as adding a client.
    Steered,
    /// Something exists in Roblox and is not simulated. If `is_lasting`, it left shared state unfinished.
    Gap {
        member: String,
        traceback: String,
        is_lasting: bool,
    },
    /// The driver had an event fired that would otherwise never fire.
    Requested {
        member: String,
        instance: Option<Instance>,
    },
    /// Physics would have fired a `Touched` that something listens to. It is a gap in a test that plays no touch.
    MissedTouch {
        member: String,
        /// The listener or loose part whose touch the test must play. Without one, any touch will do.
        reached: Option<Instance>,
    },
    /// A script listens for something that the simulator never fires by itself.
    NeverFires {
        member: String,
        /// Whether Roblox too fires it only for something that a player does.
        needs_a_player: bool,
    },
}

/// A gap's name, with and without the case in brackets, in each class that it may be inherited from.
pub fn names_of_gap(gap: &str) -> Vec<String> {
    let names =
        |gap: &str| match gap.split_once('.').and_then(|(class, it)| Some((Class::named(class.as_bytes())?, it))) {
            Some((class, member)) => class.lineage().map(|class| format!("{class}.{member}")).collect(),
            None => vec![gap.to_owned()],
        };
    std::iter::once(gap).chain(gap.split_once('(').map(|(member, _)| member)).flat_map(names).collect()
}

impl Scope<'_> {
    pub fn record(&self, what: Happening) {
        self.record_for(Context::current(self), what);
    }

    pub fn record_for(&self, context: Context, what: Happening) {
        let (entry, observer) = (Entry { context, what }, self.world.observer.borrow().clone());
        if observer.is_none_or(|observe| observe(self, &entry)) {
            self.world.journal.borrow_mut().push(entry);
        }
    }

    /// Sets the "needs the engine" mark, and gives the error to raise.
    pub fn gap(&self, member: impl Into<String>) -> Error {
        self.gap_for(Context::current(self), member.into())
    }

    /// As [`Self::gap`], for the engine's own work on behalf of a thread in that context.
    pub(super) fn gap_for(&self, context: Context, member: String) -> Error {
        self.gap_at(context, member, self.traceback())
    }

    /// As [`Self::gap_for`], for a call that was made earlier.
    pub(super) fn gap_at(&self, context: Context, member: String, traceback: String) -> Error {
        let error = Error::Message(format!("{member} {GAP_MESSAGE}"));
        let is_lasting = context.is_preparing || context.is_boot;
        self.record_for(context, Happening::Gap { member, traceback, is_lasting });
        error
    }
}
