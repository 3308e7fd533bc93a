//! Roblox Studio as a lane: one that perilune has `launched`, or one that is already open and is `attached` to.
//!
//! Studio cannot be called from outside, so in both the Luau in `plugin/` dials perilune, over the WebSocket in `link`.
//! `playtest` then orders it to start playtests, in which the harness runs. `scripts` holds that Luau, `plugin`
//! installs it, and `system` has what differs between operating systems.

mod attached;
mod launched;
mod link;
mod playtest;
mod plugin;
mod scripts;
mod system;

pub use attached::Attached;
pub use launched::Launched;
pub use plugin::{INSTALL_HINT, Plugin};
