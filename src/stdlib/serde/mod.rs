//! `@lune/serde`: data formats, compression and hashes.
//!
//! This file makes the library's table. `encode` and `decode` convert between Luau values and JSON, YAML or TOML.
//! `compression` and `hash` work on plain bytes.

pub mod compression;
mod decode;
mod encode;
mod hash;

use super::binding::{Bytes, bytes_arg, choose, explain, push_library};
use super::io::{Ends, wait_for_blocking};
use crate::engine::Scope;
use crate::vm::{Lua, Result, Ret};
use compression::Compression;

/// The most bytes that are packed or unpacked without yielding.
const QUICK_SIZE: usize = 64 << 10;

#[derive(Clone, Copy)]
enum Format {
    Json,
    Jsonc,
    Yaml,
    Toml,
}

pub fn push(scope: &Scope) -> Result<()> {
    push_library(
        scope,
        &[
            ("encode", |lua| {
                let text = encode::encode(lua, format_arg(lua)?, 2, lua.is_truthy(3));
                lua.ret(Bytes(text.map_err(explain(format_args!("encode {}", lua.arg::<&str>(1)?)))?))
            }),
            ("decode", |lua| {
                let pushed = decode::push(lua, format_arg(lua)?, &bytes_arg(lua, 2)?);
                pushed.map_err(explain(format_args!("decode {}", lua.arg::<&str>(1)?)))?;
                Ok(Ret::Values(1))
            }),
            ("compress", |lua| {
                let level = lua.opt(3)?;
                convert(lua, "compress", move |format, bytes| format.compress(bytes, level))
            }),
            ("decompress", |lua| convert(lua, "decompress", Compression::decompress)),
            ("hash", hash::hash),
            ("hmac", hash::hmac),
        ],
    )
}

fn format_arg(lua: &Lua) -> Result<Format> {
    let formats = [("json", Format::Json), ("jsonc", Format::Jsonc), ("yaml", Format::Yaml), ("toml", Format::Toml)];
    choose("a format", lua.arg(1)?, &formats)
}

fn convert(
    lua: &Lua,
    verb: &'static str,
    work: impl FnOnce(Compression, &[u8]) -> std::io::Result<Vec<u8>> + Send + 'static,
) -> Result<Ret> {
    let (format, bytes) = (choose("a kind of compression", lua.arg(1)?, compression::NAMES)?, bytes_arg(lua, 2)?);
    let work = move |bytes: &[u8]| work(format, bytes).map(Bytes).map_err(explain(verb));
    if bytes.len() <= QUICK_SIZE {
        return lua.ret(work(&bytes)?);
    }
    let bytes = bytes.into_owned();
    wait_for_blocking(&Scope::of(lua)?, Ends::ByItself, || format!("a call to {verb}"), move || work(&bytes))
}
