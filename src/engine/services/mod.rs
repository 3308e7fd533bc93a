//! The simulated members of particular classes, a file for each service or family of classes.

mod actor;
mod attached;
mod attachment;
mod bindables;
mod change_history;
mod cloud;
mod collection_service;
mod data_model;
mod debris;
mod derived;
mod encoding_service;
mod gui_geometry;
pub mod http_service;
pub mod json;
mod later;
mod limits;
pub mod log_service;
pub mod migrated;
mod pages;
mod part;
mod playback;
mod query;
mod ranges;
pub mod run_service;
mod shared_table_registry;
pub mod space;
mod stored;
mod tween;
mod workspace;

pub use cloud::{CLOUD_CONTROLS, marketplace};

use super::reflection::Api;

pub fn bind(api: &mut Api) {
    actor::bind(api);
    attachment::bind(api);
    bindables::bind(api);
    change_history::bind(api);
    cloud::bind(api);
    collection_service::bind(api);
    data_model::bind(api);
    debris::bind(api);
    derived::bind(api);
    encoding_service::bind(api);
    gui_geometry::bind(api);
    http_service::bind(api);
    limits::bind(api);
    log_service::bind(api);
    pages::bind(api);
    part::bind(api);
    playback::bind(api);
    ranges::bind(api);
    query::bind(api);
    run_service::bind(api);
    shared_table_registry::bind(api);
    tween::bind(api);
    space::bind(api);
    workspace::bind(api);
}
