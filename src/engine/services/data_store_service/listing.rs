//! Listing stores, keys and an ordered store's ranking, a page at a time.

use std::ops::Bound;
use std::rc::Rc;

use super::backend::{Backend, StoreId, now};
use super::store::{Action, Request, Store};
use crate::engine::cloud::pages::{self, Page};
use crate::engine::cloud::saved::whole;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::Payload;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Kind, Result, Ret, fail};

const STORES_PER_PAGE: usize = 32;
const KEYS_PER_PAGE: usize = 50;
const MAX_SORTED_PER_PAGE: usize = 100;
/// How many keys one request looks through for those that are not deleted.
const MAX_KEYS_CHECKED: usize = 512;
/// A cursor is this, and then the position of the last item given.
const CURSOR_PREFIX: &str = "after#";

pub fn bind(api: &mut Api) {
    api.class("DataStoreService").method("ListDataStoresAsync", list_stores);
    api.class("DataStore").method("ListKeysAsync", list_keys);
    api.class("OrderedDataStore").method("GetSortedAsync", list_sorted);
    api.class("DataStoreInfo").stored("DataStoreName", "").stored("CreatedTime", 0.0).stored("UpdatedTime", 0.0);
    api.class("DataStoreKey").stored("KeyName", "");
    api.class("DataStoreKeyPages").stored("Cursor", "");
    api.class("DataStoreListingPages").stored("Cursor", "");
}

/// `fill` makes the page that follows a position, or the first.
pub fn open(
    scope: &Scope,
    class: &str,
    method: &'static str,
    store: StoreId,
    cursor: &str,
    fill: impl Fn(&Scope, &Backend, Option<&str>) -> Result<Page> + 'static,
) -> Result<Ret> {
    let fill = Rc::new(fill);
    pages::open(scope, class, cursor.into(), move |scope, turn| {
        let (fill, cursor) = (fill.clone(), turn.cursor.clone());
        let serve = move |scope: &Scope, backend: &mut Backend| match cursor.strip_prefix(CURSOR_PREFIX) {
            None if !cursor.is_empty() => {
                fail("InvalidExclusiveStartKey: The provided exclusive start key is not valid.")
            }
            after => fill(scope, backend, after),
        };
        Request::new(scope, method, Action::List, &store, None)?
            .send(scope, serve, |scope, _, page| turn.show(scope, page))
    })
}

pub fn row(item: impl Into<Payload>, position: &str) -> Result<(Payload, String)> {
    Ok((item.into(), format!("{CURSOR_PREFIX}{position}")))
}

pub fn page_size_arg(scope: &Scope, index: i32, default: usize) -> Result<usize> {
    match usize::try_from(scope.opt::<i64>(index)?.unwrap_or(0)) {
        Ok(0) => Ok(default),
        Ok(size) => Ok(size),
        Err(_) => fail("106: PageSize must be within a predefined range."),
    }
}

/// Where the names that have a prefix and follow a position start.
fn start<'a>(prefix: &'a str, after: Option<&'a str>) -> Bound<&'a str> {
    after.filter(|&after| after >= prefix).map_or(Bound::Included(prefix), Bound::Excluded)
}

fn list_stores(scope: &Scope, _: Instance) -> Result<Ret> {
    let (prefix, size) = (scope.opt::<String>(2)?.unwrap_or_default(), page_size_arg(scope, 3, STORES_PER_PAGE)?);
    let (standard, cursor) =
        (|name: &str| StoreId { is_ordered: false, name: name.into() }, scope.opt(4)?.unwrap_or(""));
    open(scope, "DataStoreListingPages", "ListDataStoresAsync", standard(""), cursor, move |scope, backend, after| {
        let shelves = backend.shelves.range((start(&prefix, after).map(standard), Bound::Unbounded));
        let matching = shelves.take_while(|(id, _)| !id.is_ordered && id.name.starts_with(&prefix));
        let rows = matching.filter(|(id, _)| !id.name.is_empty()).map(|(id, shelf)| {
            let properties = [
                ("DataStoreName", (*id.name).into()),
                ("CreatedTime", (shelf.created as f64).into()),
                ("UpdatedTime", (shelf.updated as f64).into()),
            ];
            row(scope.create_with("DataStoreInfo", &properties)?, &id.name)
        });
        Page::of(rows, size)
    })
}

fn list_keys(scope: &Scope, this: Instance) -> Result<Ret> {
    let (store, size) = (scope.attached::<Store>(this)?, page_size_arg(scope, 3, KEYS_PER_PAGE)?);
    let hidden = store.scope.as_ref().map_or(String::new(), |scope| format!("{scope}/"));
    let prefix = format!("{hidden}{}", scope.opt::<&str>(2)?.unwrap_or(""));
    let (cursor, excludes_deleted) = (scope.opt(4)?.unwrap_or(""), scope.is_truthy(5));
    open(scope, "DataStoreKeyPages", "ListKeysAsync", store.id.clone(), cursor, move |scope, backend, after| {
        let Some(shelf) = backend.shelves.get(&store.id) else { return Ok(Page::default()) };
        let entries = shelf.entries.range::<str, _>((start(&prefix, after), Bound::Unbounded));
        let (mut page, mut last, now) = (Page::default(), "", now(scope));
        for (checked, (path, entry)) in entries.take_while(|(path, _)| path.starts_with(&prefix)).enumerate() {
            if page.items.len() == size || excludes_deleted && checked == MAX_KEYS_CHECKED {
                page.cursor = format!("{CURSOR_PREFIX}{last}");
                break;
            }
            if entry.latest().is_some() || !excludes_deleted && !entry.versions(now).is_empty() {
                page.items.push(scope.create_with("DataStoreKey", &[("KeyName", path[hidden.len()..].into())])?.into());
            }
            last = path;
        }
        Ok(page)
    })
}

fn list_sorted(scope: &Scope, this: Instance) -> Result<Ret> {
    let (store, is_ascending) = (scope.attached::<Store>(this)?, scope.arg::<bool>(2)?);
    let size = scope.opt(3)?.unwrap_or(KEYS_PER_PAGE);
    if !(1..=MAX_SORTED_PER_PAGE).contains(&size) {
        return fail("106: PageSize must be within a predefined range.");
    }
    let limit = |index, name, default| match scope.kind(index) {
        Kind::Nil => Ok(default),
        kind => match scope.read(index).and_then(whole).filter(|_| kind == Kind::Number) {
            Some(limit) => Ok(limit),
            None => fail(format!("106: {name} must be an integer.")),
        },
    };
    let (min, max) = (limit(4, "MinValue", i64::MIN)?, limit(5, "MaxValue", i64::MAX)?);
    if min > max {
        return fail("107: MaxValue must be greater than or equal to MinValue.");
    }
    open(scope, "DataStorePages", "GetSortedAsync", store.id.clone(), "", move |_, backend, after| {
        let Some(shelf) = backend.shelves.get(&store.id) else { return Ok(Page::default()) };
        let rank = |value, key: &str| (format!("{}/", store.scope.as_deref().unwrap_or("")), value, key.to_owned());
        let last =
            after.and_then(|after| after.split_once(' ')).and_then(|(it, key)| Some(rank(it.parse().ok()?, key)));
        // Both bounds are exclusive. No key is empty, and no key is long enough to sort after the upper bound's.
        let (lowest, highest) = (rank(min, ""), rank(max, &char::MAX.to_string().repeat(13)));
        let between = |low, high| shelf.ranking.range((Bound::Excluded(low), Bound::Excluded(high)));
        let entry = |(_, value, key): &(String, i64, String)| {
            row(
                Payload::dictionary([("key", (**key).into()), ("value", (*value as f64).into())]),
                &format!("{value} {key}"),
            )
        };
        if is_ascending {
            Page::of(between(last.unwrap_or(lowest), highest).map(entry), size)
        } else {
            Page::of(between(lowest, last.unwrap_or(highest)).rev().map(entry), size)
        }
    })
}
