//! The simulated members of particular classes, a file for each service or family of classes.

mod attachment;
mod bindables;
mod change_history;
mod collection_service;
mod data_model;
mod debris;
mod derived;
mod http_service;
pub mod json;
pub mod log_service;
pub mod migrated;
mod part;
mod players;
pub mod run_service;
mod workspace;

use super::reflection::Api;

pub fn bind(api: &mut Api) {
    attachment::bind(api);
    bindables::bind(api);
    change_history::bind(api);
    collection_service::bind(api);
    data_model::bind(api);
    debris::bind(api);
    derived::bind(api);
    http_service::bind(api);
    log_service::bind(api);
    part::bind(api);
    players::bind(api);
    run_service::bind(api);
    workspace::bind(api);
}
