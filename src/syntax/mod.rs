//! Reads a user's Luau without running it.
//!
//! perilune decides several things from source alone: which dialect a spec is in, which modules it
//! requires, whether it may need a player. A search for text would also find comments and the insides
//! of strings, so every such question is asked of tokens. `str::contains` is still the quickest way to
//! rule a file out before it is read.
//!
//! - `lexer` makes the tokens, from any text, even text with syntax errors.
//! - `literal` gives the value of a string.
//! - `questions` finds names, calls and their arguments.
//! - `cursor` is for code that follows the whole grammar, as coverage does.

mod cursor;
mod lexer;
mod literal;
mod questions;

pub use cursor::{Cursor, Unreadable};
pub use lexer::{Kind, Lexer, Position, Span, Token};
pub use questions::{Code, has_name};
