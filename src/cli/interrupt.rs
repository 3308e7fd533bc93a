//! Ctrl-C.

use super::exit::Exit;
use crate::cancellation::Cancellation;

/// The first Ctrl-C asks the run to stop and report. A second ends the process at once.
pub fn cancel_on_interrupt() -> Cancellation {
    let cancellation = Cancellation::default();
    let shared = cancellation.clone();
    // Without a handler, Ctrl-C still ends the process.
    _ = ctrlc::set_handler(move || {
        if shared.is_requested() {
            std::process::exit(Exit::Cancelled as i32);
        }
        shared.request();
    });
    cancellation
}
