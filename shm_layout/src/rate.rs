//! Rate limiting, for the control socket and the gateway.

use std::time::Instant;

/// A limit on how fast something may be spent.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// The steady rate.
    pub per_second: f64,
    /// The most that can be spent at once, after a pause.
    pub burst: f64,
}

/// Enforces a [`Rate`].
#[derive(Debug)]
pub struct TokenBucket {
    rate: Rate,
    tokens: f64,
    refilled: Instant,
}

impl TokenBucket {
    /// A full bucket.
    pub fn new(rate: Rate) -> Self {
        Self { rate, tokens: rate.burst, refilled: Instant::now() }
    }

    /// Whether `cost` can be spent now.
    pub fn covers(&mut self, cost: f64) -> bool {
        let now = Instant::now();
        self.tokens = self.rate.burst.min(self.tokens + (now - self.refilled).as_secs_f64() * self.rate.per_second);
        self.refilled = now;
        self.tokens >= cost
    }

    /// Takes `cost` tokens if there are that many, and says whether there were.
    pub fn spend(&mut self, cost: f64) -> bool {
        let covered = self.covers(cost);
        if covered {
            self.tokens -= cost;
        }
        covered
    }
}
