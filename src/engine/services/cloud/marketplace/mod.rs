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

use super::call::draw;
use crate::engine::payload::Payload;
use crate::engine::reflection::Api;
use crate::engine::scheduler::Queue;
use crate::engine::tree::Instance;
use crate::engine::world::Scope;
use crate::vm::{Result, Ret};

const SERVICE: &str = "MarketplaceService";
const ROUND_TRIP_SECONDS: Range<f64> = 0.04..0.3;

type UserId = i64;

pub fn bind(api: &mut Api) {
    catalog::bind(api);
    passes::bind(api);
    prompts::bind(api);
    api.class(SERVICE).events(&["ProcessReceipt"]);
}

/// A player is joining this server.
pub fn welcome(server: &Scope, player: Instance) -> Result<()> {
    let user = user_of(server, player)?;
    passes::forget(server, user);
    receipts::offer_soon(server, player, user);
    Ok(())
}

fn user_of(scope: &Scope, player: Instance) -> Result<UserId> {
    scope.get::<f64>(player, "UserId").map(|id| id as UserId)
}

/// Ends a native call by yielding for a round trip. `answer` runs in the caller's realm.
fn look_up(scope: &Scope, answer: impl FnOnce(&Scope) -> Payload + 'static) -> Result<Ret> {
    let thread = scope.yielding_thread()?;
    scope.later(Queue::Task, draw(scope, ROUND_TRIP_SECONDS), move |scope| {
        scope.push(&answer(scope));
        scope.wake(&thread, 1);
    });
    Ok(Ret::Yield)
}
