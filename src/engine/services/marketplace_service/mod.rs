//! `MarketplaceService`: developer products and passes. The world's driver plays the buyer.

mod catalog;
mod passes;
mod prompts;
mod receipts;

use std::ops::Range;

pub use catalog::describe;
pub use passes::give_pass;
pub use prompts::{answer_prompt, open_prompt};
pub use receipts::{lose_next_grant, unresolved};

use crate::engine::characters::JOINING;
use crate::engine::cloud::call::draw;
use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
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
    let user = user_of(server, player)?;
    passes::forget(server, user);
    receipts::offer_soon(server, player, user);
    Ok(())
}

fn user_of(scope: &Scope, player: Instance) -> Result<UserId> {
    scope.get(player, keys::USER_ID).map(|id| id as UserId)
}

fn round_trip(scope: &Scope) -> f64 {
    draw(scope, ROUND_TRIP_SECONDS)
}
