//! Every test runs the real binary on a small project.

mod acting;
mod actors;
mod bad_input;
mod boot;
mod cloud;
mod coverage;
mod dialects;
mod discovery;
mod engine;
mod examples;
mod formats;
mod gaps;
mod jest;
mod leftovers;
mod limits;
mod network;
mod place;
mod properties;
mod real_jest;
mod repeat;
mod report;
mod require;
mod runner;
mod saving;
mod selection;
mod servers;
mod snapshots;
mod space;
#[cfg(unix)]
mod studio;
mod support;
mod tables;
mod testez;
mod typescript;
mod watch;
