//! Roblox Studio as a lane: one that we launch, or one that is open. In both, the code in
//! `plugin/` dials us and starts playtests, in which the harness runs.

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
