//! Virtual time, counted in whole ticks so that sums of frames and delays are exact.
//! A standalone script's clock counts the same ticks in real time.

use std::cell::Cell;
use std::time::{Duration, Instant, SystemTime};

pub type Ticks = u64;

const TICKS_PER_SECOND: f64 = 60_000_000.0;
pub const FRAME: Ticks = 1_000_000;
/// Each reading takes a microsecond, so that a loop which spins on the clock ends.
const NUDGE: Ticks = 60;

/// In Roblox `os.clock()` is never near zero, and cooldowns that start at 0 rely on it.
const OS_CLOCK_AT_START: f64 = 65_536.0;
/// `elapsedTime()` counts from when Roblox itself started, which is before the game does.
const ELAPSED_TIME_AT_START: f64 = 8.0;

pub fn to_ticks(seconds: f64) -> Ticks {
    // The cast makes NaN and negative durations zero.
    (seconds * TICKS_PER_SECOND).round() as Ticks
}

pub fn to_seconds(ticks: Ticks) -> f64 {
    ticks as f64 / TICKS_PER_SECOND
}

pub fn to_duration(ticks: Ticks) -> Duration {
    Duration::from_secs_f64(to_seconds(ticks))
}

pub struct Clock {
    /// When it started, if it keeps real time.
    started: Option<Instant>,
    now: Cell<Ticks>,
    /// The Unix time at which the game started.
    epoch: f64,
}

impl Clock {
    pub fn new(epoch: f64, is_real: bool) -> Self {
        Self { started: is_real.then(Instant::now), now: Cell::new(0), epoch }
    }

    /// Unlike the readings that scripts take, this does not move the clock.
    pub fn now(&self) -> Ticks {
        self.started.map_or(self.now.get(), |started| to_ticks(started.elapsed().as_secs_f64()))
    }

    /// How many frames have passed.
    pub fn frame(&self) -> u64 {
        self.now() / FRAME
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
        match self.started {
            Some(_) => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
            None => self.epoch + self.game_time(),
        }
    }

    pub fn processor_time(&self) -> f64 {
        OS_CLOCK_AT_START + self.game_time()
    }

    pub fn process_time(&self) -> f64 {
        ELAPSED_TIME_AT_START + self.game_time()
    }
}
