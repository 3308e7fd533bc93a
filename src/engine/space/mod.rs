//! Where parts are: joints, pivots, queries and cameras, and the point at which physics would take over.
//!
//! Nothing here runs when an instance changes. The tree lists what has changed, and the realm's
//! `Scene` catches up with that list when a script asks about space, or a frame passes.

mod assembly;
mod attachments;
mod camera;
mod casts;
mod collision_groups;
mod contacts;
mod drift;
mod explosion;
mod falling;
mod filter;
mod footing;
mod index;
mod joints;
mod kind;
mod links;
mod mass;
mod overlaps;
mod ownership;
mod pivot;
mod placing;
mod resizing;
mod scaling;
mod scene;
mod solid;
pub mod touches;

pub use camera::{TOP_BAR, VIEWPORT};
pub use contacts::{note_spawn, watch_contacts};
pub use drift::{check_placed, is_alive};
pub use placing::carry_to;
pub use scene::{CATCH_UP_WITH_SKIPPED_FRAMES, PHYSICS, gui_revision, is_in_use, note_use};

use super::dom::reflection::Api;

pub fn bind(api: &mut Api) {
    assembly::bind(api);
    attachments::bind(api);
    camera::bind(api);
    casts::bind(api);
    collision_groups::bind(api);
    drift::bind(api);
    explosion::bind(api);
    falling::bind(api);
    joints::bind(api);
    mass::bind(api);
    overlaps::bind(api);
    ownership::bind(api);
    pivot::bind(api);
    placing::bind(api);
    resizing::bind(api);
    scaling::bind(api);
}
