//! How much of something has been used in the last minute.

use std::collections::VecDeque;

use crate::engine::core::clock::{Ticks, to_ticks};
use crate::engine::core::world::Scope;

#[derive(Default)]
pub struct Meter {
    uses: VecDeque<(Ticks, usize)>,
    total: usize,
}

impl Meter {
    /// Counts `amount`, unless that would take the last minute's total past `limit`.
    pub fn admits(&mut self, scope: &Scope, amount: usize, limit: usize) -> bool {
        let now = scope.world.clock.now();
        while let Some((_, old)) = self.uses.pop_front_if(|(time, _)| now - *time >= to_ticks(60.0)) {
            self.total -= old;
        }
        let fits = self.total + amount <= limit;
        if fits {
            self.uses.push_back((now, amount));
            self.total += amount;
        }
        fits
    }
}
