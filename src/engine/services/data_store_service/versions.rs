//! The older versions of a standard store's keys.

use std::rc::Rc;

use super::backend::{Backend, Version, now};
use super::contents::push_found;
use super::entries::Key;
use super::listing::{self, page_size_arg};
use super::store::Action;
use crate::engine::cloud::faults::note_write;
use crate::engine::cloud::pages::Page;
use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::event::Gap;
use crate::vm::{Kind, Result, Ret, fail};

const DEFAULT_PAGE_SIZE: usize = 1024;
const TEN_MINUTES: i64 = 600_000;

pub fn bind(api: &mut Api) {
    api.class("DataStore")
        .method("GetVersionAsync", |scope, this| {
            let id: String = scope.arg(3)?;
            read(scope, this, "GetVersionAsync", move |versions| versions.iter().find(|version| version.id == id))
        })
        .method("GetVersionAtTimeAsync", |scope, this| {
            let time = scope.arg(3)?;
            if !(1..=now(scope) + TEN_MINUTES).contains(&time) {
                return fail(
                    "InvalidTimestamp: Timestamp must be positive and not more than ten minutes in the future.",
                );
            }
            read(scope, this, "GetVersionAtTimeAsync", move |versions| versions.iter().rfind(|it| it.written <= time))
        })
        .method("RemoveVersionAsync", remove)
        .method("ListVersionsAsync", list);
    api.class("DataStoreObjectVersionInfo").stored("Version", "").stored("CreatedTime", 0.0).stored("IsDeleted", false);
}

fn read(
    scope: &Scope,
    this: Instance,
    method: &'static str,
    choose: impl FnOnce(&[Rc<Version>]) -> Option<&Rc<Version>> + 'static,
) -> Result<Ret> {
    let key = Key::of(scope, this)?;
    let store = key.address.store.clone();
    key.request(scope, method, Action::Read)?.send(
        scope,
        move |scope, backend| backend.read(scope, &key.address, choose),
        move |scope, _, found| match found {
            None if method == "GetVersionAsync" => {
                Err(scope.gap(Gap::of("DataStore", "GetVersionAsync").when("a version with no value")))
            }
            found => push_found(scope, &store, &found),
        },
    )
}

fn remove(scope: &Scope, this: Instance) -> Result<Ret> {
    let (key, id) = (Key::of(scope, this)?, scope.arg::<String>(3)?);
    let request = key.request(scope, "RemoveVersionAsync", Action::RemoveVersion)?;
    let serve = move |scope: &Scope, backend: &mut Backend| {
        note_write(scope);
        backend.remove_version(&key.address, &id);
        Ok(())
    };
    request.send(scope, serve, |scope, _, ()| scope.ret(()))
}

fn list(scope: &Scope, this: Instance) -> Result<Ret> {
    let (address, size) = (Key::of(scope, this)?.address, page_size_arg(scope, 6, DEFAULT_PAGE_SIZE)?);
    let is_descending = scope.kind(3) != Kind::Nil && enum_arg(scope, 3, "SortDirection")?.name() == "Descending";
    let dates = scope.opt(4)?.unwrap_or(0)..=scope.opt(5)?.filter(|&date| date != 0).unwrap_or(i64::MAX);
    let store = address.store.clone();
    listing::open(scope, "DataStoreVersionPages", "ListVersionsAsync", store, "", move |scope, backend, after| {
        let versions = backend.entry(&address).map_or(&[][..], |entry| entry.versions(now(scope)));
        let rest: Box<dyn Iterator<Item = &Rc<Version>>> = if is_descending {
            Box::new(versions[..versions.partition_point(|it| after.is_none_or(|after| *it.id < *after))].iter().rev())
        } else {
            Box::new(versions[versions.partition_point(|it| after.is_some_and(|after| *it.id <= *after))..].iter())
        };
        let rows = rest.filter(|version| dates.contains(&version.written)).map(|version| {
            let properties = [
                ("Version", (*version.id).into()),
                ("CreatedTime", (version.written as f64).into()),
                ("IsDeleted", version.contents.is_none().into()),
            ];
            listing::row(scope.create_with("DataStoreObjectVersionInfo", &properties)?, &version.id)
        });
        Page::of(rows, size)
    })
}
