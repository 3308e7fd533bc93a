//! What stands in for physics, which perilune does not simulate.
//!
//! No part here ever falls, slides or collides. A test must not pass only because of that, so each file works out where
//! Roblox's physics would have made a difference, and records a gap there. In each frame they are given the parts that
//! have changed. They never move a part or fire a signal.
//!
//! | File | In Roblox | Here, it is a gap |
//! |---|---|---|
//! | `unknown_pose` | An unanchored part moves | To read its position, rotation or velocity |
//! | `falling` | A part that falls out of the world is removed | To ask whether it is still there |
//! | `footing` | A character with no floor under it falls | Once it would have left the world |
//! | `contacts` | Parts that meet fire `Touched` | If a script listens, and the test plays no touch |
//! | `explosion` | An `Explosion` pushes parts and breaks joints | To put one in the workspace |
//!
//! These are estimates, made from bounding boxes and straight falls.

pub mod contacts;
mod explosion;
pub mod falling;
pub mod footing;
pub mod unknown_pose;

use crate::engine::dom::reflection::Api;

pub fn bind(api: &mut Api) {
    explosion::bind(api);
    falling::bind(api);
    unknown_pose::bind(api);
}
