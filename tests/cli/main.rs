//! Every test runs the real binary on a small project.

mod actors;
mod bad_input;
mod boot;
mod discovery;
mod engine;
mod examples;
mod gaps;
mod leftovers;
mod limits;
mod network;
mod place;
mod properties;
mod report;
mod require;
mod runner;
mod saving;
mod space;
mod support;
mod tables;
mod testez;
mod typescript;
