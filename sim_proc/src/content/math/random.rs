//! A deterministic random number generator.

use std::ops::Range;

use serde::{Deserialize, Serialize};

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// A seeded random number generator (SplitMix64). Its sequence is the same on every machine and in every release.
#[doc(alias = "Rng")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Random(u64);

impl Random {
    /// Returns a generator with this seed.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Returns the generator for one point of a lattice.
    pub(in crate::content) fn at(seed: u64, x: i64, z: i64) -> Self {
        Self(mix(mix(seed.wrapping_add(GOLDEN_RATIO) ^ x as u64).wrapping_add(z as u64)))
    }

    /// Returns 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        mix(self.0)
    }

    /// Returns a number from 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Returns a number in `range`.
    pub fn range(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * self.unit()
    }

    /// Returns a number from `low` up to `high`.
    pub(in crate::content) fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        self.range(low..high)
    }

    /// Returns an index below `len`, or 0 if `len` is 0.
    pub fn index(&mut self, len: usize) -> usize {
        ((u128::from(self.bits()) * len as u128) >> 64) as usize
    }
}

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
