//! What passes between a server and its clients: changes to instances, and remotes.
//!
//! An edit or a remote call comes in from one realm, and takes effect in another in a later frame. Each client has a
//! link to its server, with a queue in each direction. `replication/` and `remotes/` share it, so they arrive in the
//! order that they were sent, and a test's latency and loss apply to both.

pub mod remotes;
pub mod replication;

use super::dom::reflection::Api;

pub fn bind(api: &mut Api) {
    remotes::bind(api);
    replication::bind(api);
}
