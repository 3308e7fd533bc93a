//! Every test runs the real binary on a small project.

mod actors;
mod bad_input;
mod boot;
mod dialects;
mod discovery;
mod engine;
mod examples;
mod gaps;
mod jest;
mod leftovers;
mod limits;
mod network;
mod place;
mod properties;
mod real_jest;
mod report;
mod require;
mod runner;
mod saving;
mod snapshots;
mod space;
mod support;
mod tables;
mod testez;
mod typescript;
