//! Seeded chance.

use std::time::Duration;

/// SplitMix64: the same seed gives the same throws everywhere.
pub struct SeededRandom(pub u64);

impl SeededRandom {
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % bound
    }

    /// A time up to `longest`, and more often a short one.
    pub fn time(&mut self, longest: Duration) -> Duration {
        longest.mul_f64((self.below(1000) * self.below(1000)) as f64 / 1e6)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}
