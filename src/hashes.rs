//! The hash algorithms that scripts can name, through `EncodingService` or `@lune/serde`.

use blake2::Blake2b;
use blake2::digest::consts::U32;
use md5::Md5;
use sha1::Sha1;
use sha2::digest::core_api::BlockSizeUser;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};
use sha3::{Sha3_224, Sha3_256, Sha3_384, Sha3_512};

#[derive(Clone, Copy)]
pub struct Algorithm {
    /// Of the two parts, one after the other.
    pub digest: fn([&[u8]; 2]) -> Vec<u8>,
    pub block_size: fn() -> usize,
}

const fn of<D: Digest + BlockSizeUser>() -> Algorithm {
    Algorithm {
        digest: |[head, tail]| D::new_with_prefix(head).chain_update(tail).finalize().to_vec(),
        block_size: D::block_size,
    }
}

const BLAKE3: Algorithm = Algorithm {
    digest: |[head, tail]| blake3::Hasher::new().update(head).update(tail).finalize().as_bytes().to_vec(),
    block_size: || blake3::BLOCK_LEN,
};

pub const BLAKE2B: Algorithm = of::<Blake2b<U32>>();

/// By the names that Lune gives them.
pub const ALGORITHMS: &[(&str, Algorithm)] = &[
    ("md5", of::<Md5>()),
    ("sha1", of::<Sha1>()),
    ("sha224", of::<Sha224>()),
    ("sha256", of::<Sha256>()),
    ("sha384", of::<Sha384>()),
    ("sha512", of::<Sha512>()),
    ("sha3-224", of::<Sha3_224>()),
    ("sha3-256", of::<Sha3_256>()),
    ("sha3-384", of::<Sha3_384>()),
    ("sha3-512", of::<Sha3_512>()),
    ("blake3", BLAKE3),
];
