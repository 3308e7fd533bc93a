//! Virtual time, counted in whole ticks so that sums of frames and delays are exact.

use std::cell::Cell;

pub type Ticks = u64;

const TICKS_PER_SECOND: f64 = 60_000_000.0;
pub const FRAME: Ticks = 1_000_000;
/// Each reading takes a microsecond, so that a loop which spins on the clock ends.
const NUDGE: Ticks = 60;

/// In Roblox `os.clock()` is never near zero, and cooldowns that start at 0 rely on it.
const PROCESSOR_HEAD_START: f64 = 65_536.0;
/// The process starts before the game does.
const PROCESS_HEAD_START: f64 = 8.0;

pub fn to_ticks(seconds: f64) -> Ticks {
    // The cast makes NaN and negative durations zero.
    (seconds * TICKS_PER_SECOND).round() as Ticks
}

pub fn to_seconds(ticks: Ticks) -> f64 {
    ticks as f64 / TICKS_PER_SECOND
}

pub struct Clock {
    now: Cell<Ticks>,
    /// The Unix time at which the game started.
    epoch: f64,
}

impl Clock {
    pub fn new(epoch: f64) -> Self {
        Self { now: Cell::new(0), epoch }
    }

    /// For the engine's own use: this does not move the clock.
    pub fn now(&self) -> Ticks {
        self.now.get()
    }

    /// Moves to the first frame after now that is not before `time`.
    pub fn advance_to_frame(&self, time: Ticks) {
        self.now.set(time.max(self.now() + 1).div_ceil(FRAME) * FRAME);
    }

    pub fn game_time(&self) -> f64 {
        self.now.set(self.now() + NUDGE);
        to_seconds(self.now())
    }

    pub fn unix_time(&self) -> f64 {
        self.epoch + self.game_time()
    }

    pub fn processor_time(&self) -> f64 {
        PROCESSOR_HEAD_START + self.game_time()
    }

    pub fn process_time(&self) -> f64 {
        PROCESS_HEAD_START + self.game_time()
    }
}
