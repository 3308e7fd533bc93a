//! The recordings of `ChangeHistoryService`, which plugins wrap their edits in. Undoing one needs the engine.

use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::event::Gap;
use crate::vm::{Nil, Result, Ret, fail};

/// The identifier of the recording in progress.
#[derive(Default)]
struct Recording(Option<String>);

pub fn bind(api: &mut Api) {
    api.class("ChangeHistoryService").method("TryBeginRecording", begin).method("FinishRecording", finish).method(
        "IsRecordingInProgress",
        |scope, _| {
            let (recording, wanted) = (scope.realm.states.get::<Recording>(), scope.opt::<String>(2)?);
            scope.ret(
                recording.borrow().0.as_ref().is_some_and(|current| wanted.is_none_or(|wanted| wanted == *current)),
            )
        },
    );
}

fn begin(scope: &Scope, _: Instance) -> Result<Ret> {
    scope.arg::<&[u8]>(2)?;
    match &mut scope.realm.states.get::<Recording>().borrow_mut().0 {
        Some(_) => scope.ret(Nil),
        current => scope.ret(current.insert(scope.world.new_guid()).as_str()),
    }
}

fn finish(scope: &Scope, _: Instance) -> Result<Ret> {
    if enum_arg(scope, 3, "FinishRecordingOperation")?.name() == "Cancel" {
        return Err(scope.gap(Gap::of("ChangeHistoryService", "FinishRecording").when("Cancel")));
    }
    let identifier: String = scope.arg(2)?;
    match scope.realm.states.get::<Recording>().borrow_mut().0.take_if(|current| *current == identifier) {
        Some(_) => scope.ret(()),
        None => fail("no recording with that identifier is in progress"),
    }
}
