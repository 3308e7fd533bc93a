//! Parking a Luau thread on a future.

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures_util::FutureExt;
use tokio::task::AbortHandle;

use super::Io;
use crate::engine::{Context, Scope};
use crate::vm::{Error, Result, Ret, Thread, ToLuaMulti};

/// How a wait ends, which decides what the virtual clock does meanwhile.
#[derive(Clone, Copy)]
pub enum Ends {
    /// As a request does. The clock stands still.
    ByItself,
    /// As a wait for a message does. Timers still run, no faster than real time.
    Perhaps,
}

pub struct Wait {
    pub thread: Thread,
    pub what: String,
    task: AbortHandle,
}

impl Drop for Wait {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Ends a native call with what `future` gives. Unless that is ready at once, the thread waits for it,
/// and `what` completes "waiting for". Cancelling the thread drops the future.
pub fn wait_for<T: ToLuaMulti + 'static>(
    scope: &Scope,
    ends: Ends,
    what: impl FnOnce() -> String,
    future: impl Future<Output = Result<T>> + 'static,
) -> Result<Ret> {
    let (io, mut future) = (Io::of(scope)?, Box::pin(future));
    if let Some(result) = io.enter(|| future.as_mut().now_or_never()) {
        return scope.ret(result?);
    }
    let (thread, number, mailbox) = (scope.yielding_thread()?, io.next_number(), io.mailbox.clone());
    let position = scope.calling_script().map(|(chunk, line)| format!("{chunk}:{line}: ")).unwrap_or_default();
    let task = io.tasks.spawn_local(async move {
        let result = future.await;
        mailbox.post(move |scope| {
            let Some(wait) = Io::existing(scope).and_then(|io| io.waits[ends as usize].borrow_mut().remove(&number))
            else {
                return;
            };
            match result {
                Ok(values) => {
                    // What the values print belongs to the thread that asked for them.
                    let (running, outer) = (scope.current_thread(), Context::current(scope));
                    Context::of(&wait.thread).apply(&running);
                    let count = values.push_all(scope);
                    outer.apply(&running);
                    scope.wake(&wait.thread, count);
                }
                Err(error) => scope.wake_with_error(&wait.thread, position + &error.into_message(scope)),
            }
        });
    });
    io.waits[ends as usize].borrow_mut().insert(number, Wait { thread, what: what(), task: task.abort_handle() });
    Ok(Ret::Yield)
}

/// As [`wait_for`], for work that blocks. It runs on another thread, unless the caller cannot yield.
pub fn wait_for_blocking<T: ToLuaMulti + Send + 'static>(
    scope: &Scope,
    ends: Ends,
    what: impl FnOnce() -> String,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<Ret> {
    if !scope.can_yield() {
        return scope.ret(work()?);
    }
    wait_for(scope, ends, what, async {
        // Always waiting keeps the order of threads the same from run to run.
        tokio::task::yield_now().await;
        tokio::task::spawn_blocking(work).await.map_err(|error| Error::Message(error.to_string()))?
    })
}

/// What the oldest thread that waits for I/O is waiting for.
pub fn awaited_io(scope: &Scope) -> Option<String> {
    let io = Io::existing(scope)?;
    let oldest = |waits: &RefCell<BTreeMap<u64, Wait>>| {
        waits.borrow().values().find(|wait| scope.can_wake(&wait.thread)).map(|wait| wait.what.clone())
    };
    io.waits.iter().find_map(oldest)
}
