//! Reporters. Each consumes the run's one stream of events.

mod agent;
mod causes;
pub mod coverage;
mod diff;
mod document;
mod failure;
pub mod files;
mod game_output;
mod github;
mod jest_json;
mod junit;
mod listing;
mod merged;
pub mod notes;
mod play;
mod progress;
mod reporters;
mod style;
mod terminal;
pub mod xml;

pub use failure::{script_ending, uncaught};
pub use listing::Listing;
pub use merged::{Merged, separate_files};
pub use reporters::Reporters;
pub use style::{color_choice, plain_line, plain_text};
pub use terminal::Terminal;
