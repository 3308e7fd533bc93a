//! `EncodingService`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::reflection::Api;
use crate::event::Gap;
use crate::hashes::{ALGORITHMS, BLAKE2B};
use crate::vm::{Result, Ret, fail};

const MAX_DECOMPRESSED_SIZE: u64 = 1 << 30;

pub fn bind(api: &mut Api) {
    api.class("EncodingService")
        .method("Base64Encode", |scope, _| return_buffer(scope, STANDARD.encode(input(scope)?).as_bytes()))
        .method("Base64Decode", |scope, _| match STANDARD.decode(input(scope)?) {
            Ok(bytes) => return_buffer(scope, &bytes),
            Err(_) => fail("the input is not valid Base64"),
        })
        .method("ComputeStringHash", |scope, _| scope.ret(&*hash(scope, scope.arg(2)?)?))
        .method("ComputeBufferHash", |scope, _| return_buffer(scope, &hash(scope, &input(scope)?)?))
        .method("CompressBuffer", |scope, _| {
            let (bytes, level) = (zstd_input(scope)?, scope.opt(4)?.unwrap_or(1));
            if !(-7..=22).contains(&level) {
                return fail("the compression level must be between -7 and 22");
            }
            return_buffer(scope, &zstd::bulk::compress(&bytes, level).or_else(|error| fail(error.to_string()))?)
        })
        .method("GetDecompressedBufferSize", |scope, _| scope.ret(stated_size(&zstd_input(scope)?)))
        .method("DecompressBuffer", |scope, _| {
            let bytes = zstd_input(scope)?;
            match stated_size(&bytes).and_then(|size| zstd::bulk::decompress(&bytes, size).ok()) {
                Some(bytes) => return_buffer(scope, &bytes),
                None => fail("the input is not valid compressed data of at most 1GB"),
            }
        });
}

fn input(scope: &Scope) -> Result<Vec<u8>> {
    scope.read_buffer(2).ok_or_else(|| scope.bad_argument(2, "buffer"))
}

fn zstd_input(scope: &Scope) -> Result<Vec<u8>> {
    match enum_arg(scope, 3, "CompressionAlgorithm")?.name() {
        "Zstd" => input(scope),
        other => Err(scope.gap(Gap::of("Enum.CompressionAlgorithm", other))),
    }
}

fn return_buffer(scope: &Scope, bytes: &[u8]) -> Result<Ret> {
    scope.push_buffer(bytes);
    Ok(Ret::Values(1))
}

fn stated_size(compressed: &[u8]) -> Option<usize> {
    let size = zstd::zstd_safe::get_frame_content_size(compressed).ok()??;
    (size <= MAX_DECOMPRESSED_SIZE).then_some(size as usize)
}

fn hash(scope: &Scope, bytes: &[u8]) -> Result<Vec<u8>> {
    let name = enum_arg(scope, 3, "HashAlgorithm")?.name();
    let found = ALGORITHMS.iter().chain(&[("blake2b", BLAKE2B)]).find(|(known, _)| known.eq_ignore_ascii_case(name));
    let (_, algorithm) = found.ok_or_else(|| scope.gap(Gap::of("Enum.HashAlgorithm", name)))?;
    Ok((algorithm.digest)([bytes, &[]]))
}
