//! Random numbers that are a pure function of a seed and a place.

/// A stream of numbers: SplitMix64, started from a hash.
#[derive(Clone, Copy)]
pub(super) struct Dice(u64);

impl Dice {
    /// The stream for one point of a lattice.
    pub fn at(seed: u64, x: i64, z: i64) -> Self {
        Self(mix(mix(seed.wrapping_add(GOLDEN) ^ x as u64).wrapping_add(z as u64)))
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        mix(self.0)
    }

    /// From 0 up to, but not including, 1.
    pub fn share(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * self.share()
    }
}

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
