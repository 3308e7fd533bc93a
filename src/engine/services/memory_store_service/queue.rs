//! `MemoryStoreQueue`.

use super::backend::{Backend, Number, SortKey, Structure, StructureId};
use super::request::{Request, count_arg, expiration_arg, value_in};
use crate::engine::cloud::faults::note_write;
use crate::engine::core::clock::{Ticks, to_seconds, to_ticks};
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Nil, Result, Ret, fail};

const MAX_COUNT: usize = 100;
const POLL_SECONDS: f64 = 2.0;

/// For how many seconds a read through one queue object hides its items.
pub struct Invisibility(pub f64);

#[derive(Clone, Copy)]
struct Read {
    count: usize,
    /// The fewest items that will do.
    least: usize,
    invisibility: Ticks,
    deadline: Ticks,
}

pub fn bind(api: &mut Api) {
    api.class("MemoryStoreQueue")
        .method("AddAsync", add)
        .method("ReadAsync", read)
        .method("RemoveAsync", remove)
        .method("GetSizeAsync", |scope, this| {
            let excludes_invisible = scope.is_truthy(2);
            let serve = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
                let queue = current(scope, backend, id);
                Ok(if excludes_invisible { queue.order.len() } else { queue.items.len() })
            };
            Request::new(scope, this, None)?.send(scope, serve, |scope, _, size| scope.ret(size))
        });
}

/// The queue, with the items whose invisibility has run out put back.
fn current<'a>(scope: &Scope, backend: &'a mut Backend, id: &StructureId) -> &'a mut Structure {
    let queue = backend.structure(id);
    while let Some(read) = queue.reads.first_entry().filter(|read| read.key().0 <= scope.world.clock.now()) {
        queue.order.extend(read.remove().into_iter().filter(|(_, key)| queue.items.contains_key(key)));
    }
    queue
}

fn add(scope: &Scope, this: Instance) -> Result<Ret> {
    let (saved, seconds, priority) = (value_in(scope, 2)?, expiration_arg(scope, 3)?, scope.opt(4)?.unwrap_or(0.0));
    if f64::is_nan(priority) {
        return fail("InvalidRequest: The priority must be a number.");
    }
    let serve = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
        let rank = (SortKey::Number(Number(-priority)), format!("{:016x}", backend.next_serial()));
        backend.put(scope, id, rank, saved, seconds)
    };
    Request::new(scope, this, None)?.send(scope, serve, |scope, _, _| scope.ret(()))
}

fn read(scope: &Scope, this: Instance) -> Result<Ret> {
    let (count, patience) = (count_arg(scope, 2, MAX_COUNT)?, scope.opt::<f64>(4)?.filter(|&it| it >= 0.0));
    let read = Read {
        count,
        least: if scope.is_truthy(3) { count } else { 1 },
        invisibility: to_ticks(scope.attached::<Invisibility>(this)?.0),
        deadline: patience.map_or(Ticks::MAX, |seconds| scope.world.clock.now().saturating_add(to_ticks(seconds))),
    };
    poll(scope, Request::new(scope, this, None)?, read)
}

fn poll(scope: &Scope, request: Request, read: Read) -> Result<Ret> {
    let serve = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
        let count = current(scope, backend, id).order.len().min(read.count);
        if count < read.least {
            return Ok(None);
        }
        backend.charge(scope, count - 1)?;
        let (until, serial) = (scope.world.clock.now().saturating_add(read.invisibility), backend.next_serial());
        let queue = backend.structure(id);
        let taken: Vec<_> = std::iter::from_fn(|| queue.order.pop_first()).take(count).collect();
        let values = taken.iter().map(|(_, key)| queue.items[key].saved.value.clone()).collect();
        note_write(scope);
        queue.reads.insert((until, serial), taken);
        Ok(Some((Payload::Array(values), format!("{until}-{serial}"))))
    };
    request.send(scope, serve, move |scope, request, taken| {
        match (taken, read.deadline.saturating_sub(scope.world.clock.now())) {
            (Some((values, id)), _) => scope.ret((&values, id)),
            (None, 0) => scope.ret((Nil, Nil)),
            (None, left) => {
                let call = request.call.clone();
                call.after(scope, to_seconds(left).min(POLL_SECONDS), move |scope, _| poll(scope, request, read))
            }
        }
    })
}

fn remove(scope: &Scope, this: Instance) -> Result<Ret> {
    let parts = scope.arg::<&str>(2)?.split_once('-');
    let read = parts.and_then(|(until, serial)| until.parse().ok().zip(serial.parse().ok()));
    let serve = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
        note_write(scope);
        let taken = read.and_then(|read| current(scope, backend, id).reads.remove(&read));
        for (_, key) in taken.unwrap_or_default() {
            backend.remove(id, &key);
        }
        Ok(())
    };
    Request::new(scope, this, None)?.send(scope, serve, |scope, _, ()| scope.ret(()))
}
