//! Reporters. Each consumes the run's one stream of events.

mod diff;
mod failure;
mod play;
mod progress;
mod style;
mod terminal;

pub use progress::Progress;
pub use style::{BAD, CAUTION, DIM, GOOD, Painted, STRONG, color_choice, plain_line, plain_text};
pub use terminal::Terminal;
