//! Keeping to a rate.

use std::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub per_second: f64,
    /// The most that can be saved up.
    pub burst: f64,
}

/// A token bucket, which starts full.
#[derive(Debug)]
pub struct Allowance {
    rate: Rate,
    left: f64,
    counted: Instant,
}

impl Allowance {
    pub fn new(rate: Rate) -> Self {
        Self { rate, left: rate.burst, counted: Instant::now() }
    }

    /// Whether `cost` can be spent now.
    pub fn covers(&mut self, cost: f64) -> bool {
        let now = Instant::now();
        self.left = self.rate.burst.min(self.left + (now - self.counted).as_secs_f64() * self.rate.per_second);
        self.counted = now;
        self.left >= cost
    }

    /// Takes `cost`, if there is that much.
    pub fn spend(&mut self, cost: f64) -> bool {
        let covered = self.covers(cost);
        if covered {
            self.left -= cost;
        }
        covered
    }
}
