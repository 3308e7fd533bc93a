//! The bridge between Luau threads and asynchronous I/O.
//!
//! A world that needs one gets a `tokio` runtime of its own, on the VM's thread. The scheduler turns
//! it whenever the world is idle. A future never touches Luau: it posts a delivery, which runs after the turn.

mod mailbox;
mod resources;
mod waiting;

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::task::LocalSet;

pub use mailbox::Mailbox;
pub use resources::{Leftover, Opened, Resource};
pub use waiting::{Ends, awaited_io, wait_for, wait_for_blocking};

use super::binding::explain;
use crate::engine::{Context, Outside, Pending, Scope};
use crate::vm::Result;
use resources::Kept;
use waiting::Wait;

/// Does not wait for a thread that may never return, such as one that reads standard input.
struct Detached(Option<Runtime>);

impl Drop for Detached {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

/// The maps are by age. The fields are dropped in this order, so futures end before their runtime.
pub struct Io {
    tasks: LocalSet,
    /// By [`Ends`].
    waits: [RefCell<BTreeMap<u64, Wait>>; 2],
    /// Two maps: resources that are not listening for connections, and then resources that are.
    resources: [RefCell<BTreeMap<u64, Kept>>; 2],
    count: Cell<u64>,
    /// How many resources there may be before those that have closed are dropped.
    next_sweep: Cell<usize>,
    pub mailbox: Rc<Mailbox>,
    /// Its connections belong to this runtime.
    pub client: OnceCell<reqwest::Client>,
    handle: tokio::runtime::Handle,
    runtime: Detached,
}

impl Io {
    fn existing(scope: &Scope) -> Option<Rc<Self>> {
        let outside: Rc<dyn Any> = scope.world.outside.borrow().clone()?;
        outside.downcast().ok()
    }

    pub fn of(scope: &Scope) -> Result<Rc<Self>> {
        if let Some(io) = Self::existing(scope) {
            return Ok(io);
        }
        let runtime = Builder::new_current_thread().enable_all().build().map_err(explain("start I/O"))?;
        let (tasks, waits, resources, count, next_sweep, mailbox, client) = Default::default();
        let (handle, runtime) = (runtime.handle().clone(), Detached(Some(runtime)));
        let io = Rc::new(Self { tasks, waits, resources, count, next_sweep, mailbox, client, handle, runtime });
        scope.world.outside.replace(Some(io.clone()));
        Ok(io)
    }

    /// Runs code that makes sockets, processes or tasks.
    pub fn enter<T>(&self, body: impl FnOnce() -> T) -> T {
        let _entered = (self.handle.enter(), self.tasks.enter());
        body()
    }

    /// Waits for nothing, and resumes no thread.
    pub fn run_ready_futures(&self) {
        self.block_on(tokio::task::yield_now());
    }

    fn block_on(&self, future: impl Future<Output = ()>) {
        if let Some(runtime) = &self.runtime.0 {
            self.tasks.block_on(runtime, future);
        }
    }

    fn next_number(&self) -> u64 {
        self.count.replace(self.count.get() + 1)
    }
}

/// Drops the oldest values until one `is_alive`, and says whether one was.
fn has_any<T>(values: &RefCell<BTreeMap<u64, T>>, is_alive: impl Fn(&T) -> bool) -> bool {
    let mut values = values.borrow_mut();
    while let Some(oldest) = values.first_entry().filter(|oldest| !is_alive(oldest.get())) {
        oldest.remove();
    }
    !values.is_empty()
}

impl Outside for Io {
    fn pending(&self, scope: &Scope) -> Pending {
        let [is_certain, is_open] =
            self.waits.each_ref().map(|waits| has_any(waits, |wait| scope.can_wake(&wait.thread)));
        let [is_unwatched, is_listening] = self.resources.each_ref().map(|resources| has_any(resources, Kept::is_open));
        // A handler may need a timer before it can answer the request that is being waited for.
        let is_answering = self.mailbox.is_answering();
        match () {
            () if is_certain && !is_answering => Pending::Certain,
            () if is_certain || is_open || is_listening || is_answering => Pending::Open,
            () if is_unwatched => Pending::Unwatched,
            () => Pending::Nothing,
        }
    }

    fn turn(&self, scope: &Scope, limit: Duration) {
        if limit.is_zero() {
            self.run_ready_futures();
        } else {
            self.block_on(async { _ = tokio::time::timeout(limit, self.mailbox.until_mail()).await });
        }
        self.mailbox.run_jobs(scope);
    }
}

/// Ends all of a world's I/O and the threads that wait for it, and says what was still going on.
pub fn end_io(scope: &Scope) -> Vec<Leftover> {
    let Some(io) = Io::existing(scope) else { return Vec::new() };
    // A child that has just exited has not been left running.
    io.run_ready_futures();
    let [requests, listeners] = io.waits.each_ref().map(RefCell::take);
    let kept = io.resources.iter().flat_map(RefCell::take).filter_map(|(_, kept)| kept.held);
    let (resources, mut leftovers): (Vec<_>, Vec<_>) = kept.filter(|(resource, _)| resource.is_open()).unzip();
    // A thread that listens to a resource is told of through that resource.
    leftovers.extend(requests.values().filter(|wait| scope.can_wake(&wait.thread)).map(
        |Wait { thread, what, .. }| Leftover {
            what: what.clone(),
            context: Context::of(thread),
            traceback: thread.traceback(),
        },
    ));
    requests.into_values().chain(listeners.into_values()).for_each(|wait| _ = scope.cancel(&wait.thread));
    scope.world.outside.take();
    drop(io);
    resources.iter().for_each(|resource| resource.end());
    leftovers
}
