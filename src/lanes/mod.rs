//! The places where specs can run. Each turns a job into results.

pub mod cloud;
mod embedded;
mod job_modules;
mod locate;
mod lute;
pub mod process;
pub mod real;
mod rejections;
pub mod runner;
pub mod sim;
pub mod studio;
pub mod types;
pub mod uncaught;
