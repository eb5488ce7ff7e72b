//! The time that spaces move by.

use serde::Serialize;

use crate::limits::{MAX_SAVED_COUNT, WARP_RANGE};

/// It counts ticks from when the warp was last set, so rounding doesn't pile up.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct SpaceClock {
    /// In seconds.
    pub now: f64,
    pub warp: f64,
    pub set_at: f64,
    pub ticks: u64,
    /// For how many more ticks it runs at the solver's pace, because a coasting body is meeting something.
    pub held: u32,
    /// For how many ticks it has been short of where the warp should have brought it. It catches up afterwards.
    pub behind: u32,
}

impl SpaceClock {
    pub fn new(now: f64, warp: f64) -> Self {
        Self { now, warp, set_at: now, ticks: 0, held: 0, behind: 0 }
    }

    pub fn is_sound(&self) -> bool {
        self.now.is_finite()
            && self.set_at.is_finite()
            && WARP_RANGE.contains(&self.warp)
            && self.ticks <= MAX_SAVED_COUNT
    }

    /// As it should be after one more tick.
    pub fn ticked(self, tick_rate: f64) -> Self {
        let ticks = self.ticks + 1;
        Self { now: self.set_at + self.warp * ticks as f64 / tick_rate, ticks, ..self }
    }
}
