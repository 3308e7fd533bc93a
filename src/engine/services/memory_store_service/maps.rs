//! `MemoryStoreHashMap` and `MemoryStoreSortedMap`.

use std::ops::Bound;
use std::rc::Rc;

use super::backend::{Backend, Item, Number, Rank, Shape, SortKey, StructureId};
use super::request::{MAX_KEY_LENGTH, Request, count_arg, expiration_arg, name_arg, value_in};
use crate::engine::cloud::call::function_arg;
use crate::engine::cloud::faults::note_write;
use crate::engine::cloud::pages::{self, Page};
use crate::engine::cloud::saved::Saved;
use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::payload::{Payload, push_all};
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::Value;
use crate::vm::{Kind, Nil, Ref, Result, Ret, fail};

const MAX_COUNT: usize = 200;

pub fn bind(api: &mut Api) {
    for class in ["MemoryStoreHashMap", "MemoryStoreSortedMap"] {
        api.class(class).method("GetAsync", get).method("SetAsync", set).method("RemoveAsync", remove).method(
            "UpdateAsync",
            |scope, this| {
                let (key, transform) = (name_arg(scope, "key")?.into(), function_arg(scope, 3)?);
                update(scope, Request::for_key(scope, this)?, key, transform, expiration_arg(scope, 4)?)
            },
        );
    }
    api.class("MemoryStoreHashMap").method("ListItemsAsync", list_items);
    api.class("MemoryStoreSortedMap").method("GetRangeAsync", get_range).method("GetSizeAsync", |scope, this| {
        let serve = |_: &Scope, backend: &mut Backend, id: &StructureId| Ok(backend.structure(id).items.len());
        Request::new(scope, this, None)?.send(scope, serve, |scope, _, size| scope.ret(size))
    });
}

fn sort_key_in(scope: &Scope, index: i32) -> Result<SortKey> {
    let sort_key = match scope.kind(index) {
        Kind::Nil => Some(SortKey::Absent),
        Kind::Number => scope.read::<f64>(index).filter(|it| it.is_finite()).map(|it| SortKey::Number(Number(it))),
        Kind::String => {
            scope.read::<String>(index).filter(|it| it.chars().count() <= MAX_KEY_LENGTH).map(SortKey::Text)
        }
        _ => None,
    };
    match sort_key {
        Some(sort_key) => Ok(sort_key),
        None => fail("InvalidRequest: Unable to convert sortKey to a valid number or string."),
    }
}

/// A key's position in its map. For a sorted map, the sort key is in slot `index`.
fn rank_in(scope: &Scope, shape: Shape, key: &str, index: i32) -> Result<Rank> {
    Ok((if shape == Shape::HashMap { SortKey::scattered(key) } else { sort_key_in(scope, index)? }, key.into()))
}

/// A value, and in a sorted map its sort key.
fn results(shape: Shape, item: Option<(&Saved, &SortKey)>) -> Vec<Payload> {
    let pair = item.map_or([Value::Nil.into(), Value::Nil.into()], |(it, sort)| [it.value.clone(), sort.to_payload()]);
    pair.into_iter().take(if shape == Shape::HashMap { 1 } else { 2 }).collect()
}

fn push_item(scope: &Scope, shape: Shape, item: Option<&Item>) -> i32 {
    push_all(scope, &results(shape, item.map(|item| (&item.saved, &item.sort_key))))
}

fn get(scope: &Scope, this: Instance) -> Result<Ret> {
    let key = name_arg(scope, "key")?;
    Request::for_key(scope, this)?.send(
        scope,
        move |_, backend, id| Ok(backend.get(id, &key)),
        |scope, request, item| Ok(Ret::Values(push_item(scope, request.id.shape, item.as_deref()))),
    )
}

fn set(scope: &Scope, this: Instance) -> Result<Ret> {
    let request = Request::for_key(scope, this)?;
    let rank = rank_in(scope, request.id.shape, &name_arg(scope, "key")?, 5)?;
    let (saved, seconds) = (value_in(scope, 3)?, expiration_arg(scope, 4)?);
    request.send(
        scope,
        move |scope, backend, id| backend.put(scope, id, rank, saved, seconds),
        |scope, _, was_there| scope.ret(was_there),
    )
}

fn remove(scope: &Scope, this: Instance) -> Result<Ret> {
    let (request, key) = (Request::for_key(scope, this)?, name_arg(scope, "key")?);
    let serve = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
        note_write(scope);
        Ok(backend.remove(id, &key))
    };
    request.send(scope, serve, |scope, _, _| scope.ret(()))
}

/// Reads, transforms, and writes unless the item has changed meanwhile. Then it starts again.
fn update(scope: &Scope, request: Request, key: Rc<str>, transform: Rc<Ref>, seconds: f64) -> Result<Ret> {
    let (shape, wanted) = (request.id.shape, key.clone());
    let read = move |_: &Scope, backend: &mut Backend, id: &StructureId| Ok(backend.get(id, &wanted));
    request.send(scope, read, move |scope, request, seen| {
        let push_call = || {
            scope.push(&*transform);
            push_item(scope, shape, seen.as_deref())
        };
        let named = key.clone();
        let check = move |scope: &Scope, at| Ok((value_in(scope, at)?, rank_in(scope, shape, &named, at + 1)?));
        let Some((saved, rank)) = request.call.transform(scope, push_call, check)? else { return scope.ret(Nil) };
        let answer = results(shape, Some((&saved, &rank.0)));
        let write = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
            let is_unchanged = backend.get(id, &rank.1).as_ref().map(Rc::as_ptr) == seen.as_ref().map(Rc::as_ptr);
            if is_unchanged { backend.put(scope, id, rank, saved, seconds).map(|_| true) } else { Ok(false) }
        };
        request.send(scope, write, move |scope, request, is_written| {
            if is_written {
                Ok(Ret::Values(push_all(scope, &answer)))
            } else {
                update(scope, request, key, transform, seconds)
            }
        })
    })
}

/// A bound that gives only a sort key excludes every item with that sort key. `far_key` is the key to use for that.
fn bound_arg(scope: &Scope, index: i32, far_key: String) -> Result<Option<Rank>> {
    if scope.kind(index) == Kind::Nil {
        return Ok(None);
    }
    scope.expect(index, Kind::Table)?;
    let sort_key = sort_key_in(scope, scope.push_field(index, "sortKey"))?;
    scope.pop(1);
    Ok(match (sort_key, scope.field(index, "key")) {
        (SortKey::Absent, None) => None,
        (sort_key, key) => Some((sort_key, key.unwrap_or(far_key))),
    })
}

fn get_range(scope: &Scope, this: Instance) -> Result<Ret> {
    let is_ascending = enum_arg(scope, 2, "SortDirection")?.name() == "Ascending";
    let count = count_arg(scope, 3, MAX_COUNT)?;
    let lower = bound_arg(scope, 4, char::MAX.to_string().repeat(MAX_KEY_LENGTH))?;
    let upper = bound_arg(scope, 5, String::new())?;
    let serve = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
        if lower.is_some() && upper.is_some() && lower >= upper {
            return Ok(Vec::new());
        }
        let (map, exclusive) = (backend.structure(id), |it: Option<Rank>| it.map_or(Bound::Unbounded, Bound::Excluded));
        let mut range = map.order.range((exclusive(lower), exclusive(upper)));
        let ranks = std::iter::from_fn(|| if is_ascending { range.next() } else { range.next_back() });
        let describe = |(sort_key, key): &Rank| {
            let value = map.items[key].saved.value.clone();
            Payload::dictionary([("key", (**key).into()), ("value", value), ("sortKey", sort_key.to_payload())])
        };
        let items: Vec<_> = ranks.take(count).map(describe).collect();
        backend.charge(scope, items.len().saturating_sub(1)).map(|()| items)
    };
    Request::new(scope, this, None)?.send(scope, serve, |scope, _, items| scope.ret(&Payload::Array(items)))
}

fn list_items(scope: &Scope, this: Instance) -> Result<Ret> {
    let count = count_arg(scope, 2, MAX_COUNT)?;
    pages::open(scope, "MemoryStoreHashMapPages", String::new(), move |scope, turn| {
        let last = Some(turn.cursor.clone()).filter(|key| !key.is_empty());
        let start = last.map_or(Bound::Unbounded, |key| Bound::Excluded((SortKey::scattered(&key), key)));
        let serve = move |scope: &Scope, backend: &mut Backend, id: &StructureId| {
            let map = backend.structure(id);
            let row = |(_, key): &Rank| {
                Ok((
                    Payload::dictionary([("key", (**key).into()), ("value", map.items[key].saved.value.clone())]),
                    key.clone(),
                ))
            };
            let page = Page::of(map.order.range((start, Bound::Unbounded)).map(row), count)?;
            backend.charge(scope, page.items.len()).map(|()| page)
        };
        Request::new(scope, this, None)?.send(scope, serve, |scope, _, page| turn.show(scope, page))
    })
}
