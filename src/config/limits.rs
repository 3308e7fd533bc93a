//! The limits on one spec file.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Settings;

/// Unless it is set, a file has as long as this many of its tests, so that raising `test-timeout` is enough.
const TESTS_PER_FILE: u32 = 20;
const LEAST_MEGABYTES: u32 = 32;

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "u32")]
#[schemars(extend("minimum" = LEAST_MEGABYTES))]
pub struct Megabytes(pub u32);

impl Megabytes {
    pub const DEFAULT: Self = Self(2048);

    pub const fn bytes(self) -> usize {
        (self.0 as usize).saturating_mul(1 << 20)
    }
}

impl TryFrom<u32> for Megabytes {
    type Error = &'static str;
    fn try_from(count: u32) -> Result<Self, Self::Error> {
        if count >= LEAST_MEGABYTES { Ok(Self(count)) } else { Err("expected 32 megabytes or more") }
    }
}

impl Settings {
    pub fn file_timeout(&self) -> Duration {
        self.file_timeout.map_or(self.test_timeout.0.saturating_mul(TESTS_PER_FILE), |seconds| seconds.0)
    }
}
