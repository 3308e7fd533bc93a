//! The flags that change how a run ends.

use std::num::NonZeroUsize;

use clap::Args;

use crate::run::Policies;

#[derive(Args)]
#[command(next_help_heading = "Choosing tests")]
pub struct PolicyFlags {
    /// Stop once a spec file has failed, or with a number, once N have
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    bail: Option<NonZeroUsize>,

    /// Write the tests that were not run to needs-engine.txt, after which they no longer exit 4
    #[arg(long, conflicts_with = "repeat")]
    update_needs_engine: bool,
}

impl PolicyFlags {
    pub fn policies(&self) -> Policies {
        Policies { bail: self.bail, updates_needs_engine: self.update_needs_engine }
    }
}
