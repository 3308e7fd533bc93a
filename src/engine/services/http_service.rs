//! The members of `HttpService` that need no network.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rand::RngExt;

use super::json;
use crate::engine::reflection::Api;
use crate::engine::world::Scope;
use crate::vm::Ret;

/// Roblox escapes the period and the tilde too.
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub fn bind(api: &mut Api) {
    api.class("HttpService")
        .method("JSONEncode", |scope, _| scope.ret(json::encode(scope, 2)?))
        .method("JSONDecode", |scope, _| json::push_decoded(scope, scope.arg(2)?).map(|()| Ret::Values(1)))
        .method("UrlEncode", |scope, _| scope.ret(percent_encode(scope.arg(2)?, ESCAPED_IN_URLS).to_string()))
        .method("GenerateGUID", |scope, _| {
            scope.ret(if scope.opt(2)?.unwrap_or(true) { format!("{{{}}}", guid(scope)) } else { guid(scope) })
        });
}

/// A version 4 UUID, drawn from the world's seed.
pub fn guid(scope: &Scope) -> String {
    let bytes = scope.world.random.borrow_mut().random();
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string().to_uppercase()
}
