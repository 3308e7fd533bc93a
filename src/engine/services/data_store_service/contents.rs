//! What a key holds, on its way in and out: the value, its user ids and metadata, and `DataStoreKeyInfo`.

use std::rc::Rc;

use super::backend::{Contents, Found, StoreId, Version};
use crate::engine::cloud::saved::Saved;
use crate::engine::core::world::Scope;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::engine::dom::value::Text;
use crate::event::Gap;
use crate::vm::{Kind, Nil, Result, Ret, fail};

const MAX_VALUE_SIZE: usize = 4_194_304;
/// Roblox has a limit, and does not state it.
const MAX_USER_IDS: usize = 4;
const MAX_METADATA_SIZE: usize = 300;
const MAX_METADATA_KEY: usize = 50;
const MAX_METADATA_VALUE: usize = 250;
const NO_METADATA: Payload = Payload::Array(Vec::new());

/// What an options object was given.
struct Metadata(Payload);

pub fn bind(api: &mut Api) {
    for options in ["DataStoreSetOptions", "DataStoreIncrementOptions"] {
        api.class(options).method("GetMetadata", |scope, this| scope.ret(&metadata_of(scope, Some(this)))).method(
            "SetMetadata",
            |scope, this| {
                scope.expect(2, Kind::Table)?;
                scope.attach(this, Metadata(payload::copy(scope, 2)?));
                scope.ret(())
            },
        );
    }
    api.class("DataStoreGetOptions").stored("UseCache", true);
    api.class("DataStoreOptions").stored("AllScopes", false);
    api.class("DataStoreKeyInfo")
        .getter("Version", &[], |scope, this| Ok(Text::from(&*version_of(scope, this)?.id)))
        .getter("CreatedTime", &[], |scope, this| Ok(version_of(scope, this)?.key_created as f64))
        .getter("UpdatedTime", &[], |scope, this| Ok(version_of(scope, this)?.written as f64))
        .method("GetUserIds", |scope, this| {
            scope.ret(version_of(scope, this)?.contents.as_ref().map(|contents| contents.user_ids.clone()))
        })
        .method("GetMetadata", |scope, this| {
            scope.ret(version_of(scope, this)?.contents.as_ref().map(|contents| &contents.metadata))
        });
}

fn version_of(scope: &Scope, key_info: Instance) -> Result<Rc<Version>> {
    scope.attached::<Rc<Version>>(key_info).map(Rc::unwrap_or_clone)
}

pub fn metadata_of(scope: &Scope, options: Option<Instance>) -> Payload {
    options.and_then(|options| scope.find_attached::<Metadata>(options)).map_or(NO_METADATA, |it| it.0.clone())
}

/// The metadata that a transform function returned.
pub fn metadata_in(scope: &Scope, index: i32) -> Result<Payload> {
    if scope.kind(index) == Kind::Nil { Ok(NO_METADATA) } else { payload::copy(scope, index) }
}

/// Checks the value in slot `value`, the user ids in the slot after it, and the metadata.
pub fn checked(scope: &Scope, store: &StoreId, value: i32, metadata: Payload) -> Result<Contents> {
    let kind = scope.type_name(value);
    let saved = match Saved::from_slot(scope, value) {
        Some(saved) if saved.size > MAX_VALUE_SIZE => {
            return fail(format!("105: Serialized value exceeds {MAX_VALUE_SIZE} limit."));
        }
        Some(saved) if !store.is_ordered || saved.integer().is_some() => saved,
        None if matches!(scope.kind(value), Kind::Table | Kind::String) => {
            return fail(format!("104: Can't store {kind} in DataStore. It must be valid UTF-8, and fit in JSON."));
        }
        _ if store.is_ordered => return fail(format!("103: Can't allow {kind} in DataStore. It must be an integer.")),
        _ => return fail(format!("103: Can't allow {kind} in DataStore.")),
    };
    labelled(scope, store, saved, value + 1, metadata)
}

/// Adds the user ids in a slot, and the metadata.
pub fn labelled(scope: &Scope, store: &StoreId, saved: Saved, user_ids: i32, metadata: Payload) -> Result<Contents> {
    let user_ids = if scope.kind(user_ids) == Kind::Nil { Some(Vec::new()) } else { scope.items::<f64>(user_ids) };
    let Some(user_ids) = user_ids else { return fail("513: Attribute userId format is invalid.") };
    if user_ids.len() > MAX_USER_IDS {
        return Err(scope.gap(Gap::of("GlobalDataStore", "SetAsync").when(format!("over {MAX_USER_IDS} user ids"))));
    }
    let fields = match &metadata {
        Payload::Dictionary(fields) => &fields[..],
        Payload::Array(items) if items.is_empty() => &[],
        _ => return fail("513: Attribute metadata format is invalid."),
    };
    if store.is_ordered && !(user_ids.is_empty() && fields.is_empty()) {
        return fail("An OrderedDataStore does not support user ids or metadata.");
    }
    let within = |size: Option<usize>, limit| match size {
        Some(size) if size <= limit => Ok(()),
        Some(_) => fail(format!("511: Metadata attribute size exceeds {limit} limit.")),
        None => fail("513: Attribute metadata format is invalid."),
    };
    let size_of = |value: &Payload| Saved::new(scope, value.clone()).map(|saved| saved.size);
    within(size_of(&metadata), MAX_METADATA_SIZE)?;
    for (key, value) in fields {
        within(Some(key.len()), MAX_METADATA_KEY)?;
        // The quotes around a string are not among its characters.
        within(size_of(value).map(|size| size.saturating_sub(2)), MAX_METADATA_VALUE)?;
    }
    Ok(Contents { saved, user_ids, metadata })
}

pub fn value_of(found: &Found) -> Option<&Saved> {
    found.as_ref()?.contents.as_ref().map(|contents| &contents.saved)
}

/// Pushes a value and its `DataStoreKeyInfo`, which ordered stores do not have.
pub fn push_found(scope: &Scope, store: &StoreId, found: &Found) -> Result<Ret> {
    let value = value_of(found).map(|saved| &saved.value);
    match found.clone().filter(|_| !store.is_ordered) {
        Some(version) => scope.ret((value, scope.attach(scope.create_with("DataStoreKeyInfo", &[])?, version))),
        None => scope.ret((value, Nil)),
    }
}
