//! Roblox Studio on this machine: where it is installed, and who is signed in to it.
//!
//! The Studio lane and `@lune/roblox` both ask here. It uses nothing else of the crate, so `tools/windows-check` can
//! build it alone.

mod cookie;
mod find;

pub use cookie::{COOKIE_NAME, auth_cookie};
pub use find::{Install, plugin_folder, user_folder};
