//! What passes between a server and its clients: changes to instances, and remotes.
//!
//! Each client has a link to its server, with a queue in each direction. Replication and remotes share it, so they
//! arrive in the order that they were sent, and latency and loss apply to both.

pub mod remotes;
pub mod replication;

use super::dom::reflection::Api;

pub fn bind(api: &mut Api) {
    remotes::bind(api);
    replication::bind(api);
}
