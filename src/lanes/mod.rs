//! The places where specs can run. Each turns a job into results.

pub mod cloud;
mod embedded;
mod job_modules;
mod locate;
pub mod real;
pub mod sim;
pub mod studio;
pub mod types;
