//! The places where specs can run. Each turns a job into results.

mod embedded;
mod locate;
pub mod sim;
