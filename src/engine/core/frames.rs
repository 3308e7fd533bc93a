//! What a frame is made of. The list of steps itself is in `engine/frame.rs`.

use super::clock::Ticks;
use super::world::Scope;

/// One system's part of a frame.
#[derive(Clone, Copy)]
pub struct Step {
    pub run: fn(&Scope, &Frame),
    /// The scheduler asks every step before each frame, and skips the time in which none is needed.
    pub needed: fn(&Scope) -> Needed,
}

/// When a step next has something to do, from the soonest to the latest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needed {
    /// In the very next frame.
    Now,
    /// In the first frame at or after this time.
    At(Ticks),
    /// The step asks for no frame. It still runs in each frame that another step needs.
    Never,
}

impl Needed {
    pub fn now_if(is_needed: bool) -> Self {
        if is_needed { Self::Now } else { Self::Never }
    }

    pub fn at(time: Option<Ticks>) -> Self {
        time.map_or(Self::Never, Self::At)
    }
}

pub struct Frame<'a> {
    /// The delta time that scripts are told.
    pub seconds: f64,
    pub began: Ticks,
    /// The realms that were open when it began. Every realm takes each step before any takes the next.
    pub realms: Vec<Scope<'a>>,
}

/// A flag on a world that acts as an Open Cloud task does: time passes, but the game is not running.
#[derive(Default)]
struct Dormant;

impl Scope<'_> {
    pub fn make_dormant(&self) {
        self.world.states.mark::<Dormant>();
    }

    pub(in crate::engine) fn is_game_running(&self) -> bool {
        !self.world.states.has::<Dormant>()
    }

    pub(super) fn next_frame_needed(&self) -> Needed {
        let mut soonest = Needed::Never;
        for step in self.world.shared.steps {
            soonest = soonest.min((step.needed)(self));
            if soonest == Needed::Now {
                break;
            }
        }
        soonest
    }

    pub(super) fn run_frame(&self, seconds: f64) {
        let frame = Frame { seconds, began: self.world.clock.now(), realms: self.live_realms() };
        for step in self.world.shared.steps {
            (step.run)(self, &frame);
        }
    }
}
