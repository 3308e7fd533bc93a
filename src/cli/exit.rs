//! Exit codes. They are a contract with scripts that run perilune; `docs/running.md` lists them.

use crate::event::Outcome;

#[derive(Clone, Copy)]
pub enum Exit {
    Success = 0,
    Failed = 1,
    Cancelled = 2,
    LaneBroke = 3,
    NotRun = 4,
    BadUsage = 64,
    Bug = 70,
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Passed | Outcome::Incomplete { allowed: true } => Self::Success,
            Outcome::Failed => Self::Failed,
            Outcome::Incomplete { allowed: false } | Outcome::Refused => Self::NotRun,
            Outcome::Cancelled => Self::Cancelled,
            Outcome::LaneBroke => Self::LaneBroke,
            Outcome::Crashed => Self::Bug,
        }
    }
}
