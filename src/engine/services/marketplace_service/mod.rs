//! `MarketplaceService`: developer products and passes.
//!
//! A test describes what is for sale, in the `catalog`, and plays the buyer. The game's `prompts` stay open until the
//! test answers them. A purchase then changes who owns one of the `passes`, or adds to the `receipts` that go to
//! `ProcessReceipt`. Both belong to the world, so they outlast a server, and a test can check that a purchase survives
//! a crash.

mod catalog;
mod passes;
mod prompts;
mod receipts;

use std::ops::Range;

pub use catalog::describe;
pub use passes::give_pass;
pub use prompts::{answer_prompt, open_prompt};
pub use receipts::{lose_next_grant, unresolved};

use super::players::id_of;
use crate::engine::characters::JOINING;
use crate::engine::cloud::call::draw;
use crate::engine::core::world::Scope;

use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::event::Gap;
use crate::vm::Result;

const SERVICE: &str = "MarketplaceService";
const ROUND_TRIP_SECONDS: Range<f64> = 0.15..0.3;

type UserId = i64;

pub fn bind(api: &mut Api) {
    JOINING.add(welcome);
    catalog::bind(api);
    passes::bind(api);
    prompts::bind(api);
    api.class(SERVICE).event_with("ProcessReceipt", |scope, _| {
        if scope.is_client() {
            Err(scope.gap(Gap::of("MarketplaceService", "ProcessReceipt").when("on a client")))
        } else {
            Ok(())
        }
    });
}

/// A player is joining this server.
fn welcome(server: &Scope, player: Instance) -> Result<()> {
    let user = id_of(server, player)?;
    passes::forget(server, user);
    receipts::offer_soon(server, player, user);
    Ok(())
}

fn round_trip(scope: &Scope) -> f64 {
    draw(scope, ROUND_TRIP_SECONDS)
}
