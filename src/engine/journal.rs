//! The record of what a world printed, raised and could not do. It is kept in Rust, where no
//! `pcall` can hide an entry.

use super::context::{Context, Origin};
use super::reflection::Class;
use super::world::Scope;
use crate::vm::Error;

pub struct Entry {
    /// The label of the thread that it happened in.
    pub origin: Origin,
    pub what: Happening,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MessageType {
    Output,
    Info,
    Warning,
    Error,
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
    /// Something exists in Roblox and is not simulated. If `is_lasting`, it left shared state unfinished.
    Gap {
        member: String,
        traceback: String,
        is_lasting: bool,
    },
    /// A script listens for something that the simulator never fires.
    NeverFires {
        member: String,
    },
}

/// A gap's name, and the names that it has in the classes that it may be inherited from.
pub fn names_of_gap(gap: &str) -> Vec<String> {
    match gap.split_once('.').and_then(|(class, member)| Some((Class::named(class.as_bytes())?, member))) {
        Some((class, member)) => class.lineage().map(|class| format!("{class}.{member}")).collect(),
        None => vec![gap.to_owned()],
    }
}

impl Scope<'_> {
    pub(super) fn record(&self, what: Happening) {
        self.record_for(Context::current(self).origin, what);
    }

    pub(super) fn record_for(&self, origin: Origin, what: Happening) {
        self.world.journal.borrow_mut().push(Entry { origin, what });
    }

    /// Sets the "needs the engine" mark, and gives the error to raise.
    pub fn gap(&self, member: impl Into<String>) -> Error {
        let member = member.into();
        let error = Error::Message(format!("{member} needs the Roblox engine: perilune does not simulate it"));
        let is_lasting = Context::current(self).is_preparing;
        self.record(Happening::Gap { member, traceback: self.traceback(), is_lasting });
        error
    }
}
