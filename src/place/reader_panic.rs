//! The formats' readers panic at some kinds of damage. That is the file's fault, and must not look like a crash.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// While this is set, a panic's message goes here and is not printed.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Gives a panic's place and message as the error.
pub fn catch_quietly<T>(read: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let keep = |caught: &RefCell<Option<String>>| caught.borrow_mut().as_mut().map(|it| *it = info.to_string());
            CAUGHT.try_with(keep).ok().flatten().unwrap_or_else(|| print(info));
        }));
    });
    let outer = CAUGHT.replace(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    let message = CAUGHT.replace(outer);
    result.map_err(|_| message.unwrap_or_default())
}
