//! Hashes and HMACs, as lowercase hexadecimal.

use crate::hashes::{ALGORITHMS, Algorithm};
use crate::stdlib::binding::{bytes_arg, choose};
use crate::vm::{Lua, Result, Ret};

fn algorithm_arg(lua: &Lua) -> Result<Algorithm> {
    let name = lua.arg::<&str>(1)?.to_ascii_lowercase().replace('_', "-").replace("sha2-", "sha");
    choose("a hash algorithm", &name, ALGORITHMS)
}

fn in_hex(lua: &Lua, bytes: &[u8]) -> Result<Ret> {
    let digits =
        bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| b"0123456789abcdef"[usize::from(digit)]);
    lua.ret(&*digits.collect::<Vec<_>>())
}

pub fn hash(lua: &Lua) -> Result<Ret> {
    in_hex(lua, &(algorithm_arg(lua)?.digest)([&bytes_arg(lua, 2)?, &[]]))
}

/// RFC 2104. The `hmac` crate would need BLAKE3 to share the others' version of `digest`.
pub fn hmac(lua: &Lua) -> Result<Ret> {
    let (Algorithm { digest, block_size }, message, secret) =
        (algorithm_arg(lua)?, bytes_arg(lua, 2)?, bytes_arg(lua, 3)?);
    let mut key = if secret.len() > block_size() { digest([&secret, &[]]) } else { secret.into_owned() };
    key.resize(block_size(), 0);
    let [inner, outer] = [0x36, 0x5c].map(|pad| key.iter().map(|byte| byte ^ pad).collect::<Vec<_>>());
    in_hex(lua, &digest([&outer, &digest([&inner, &message])]))
}
