//! Hills without end: octaves of gradient noise, from arithmetic that every machine rounds alike.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::invalid::within;
use crate::content::random::Random;

/// Unit vectors a sixteenth of a turn off the axes, which would otherwise show as ridges.
const GRADIENTS: [[f64; 2]; 8] = {
    let (long, short) = (0.923_879_532_511_286_7, 0.382_683_432_365_089_8);
    [
        [long, short],
        [short, long],
        [-short, long],
        [-long, short],
        [-long, -short],
        [-short, -long],
        [short, -long],
        [long, -short],
    ]
};
/// With unit gradients, one octave stays within this of zero.
const PEAK: f64 = FRAC_1_SQRT_2;
/// An octave strays from a bilinear patch `s` wavelengths wide by less than `BOW · s²`.
const BOW: f64 = 4.0;
/// Each octave's height, as a share of the one before.
const GAIN: f64 = 0.48;

/// Seeded hills.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Noise {
    /// Chooses the hills. The world's seed doesn't change them.
    pub seed: u64,
    /// About how many metres the hills rise above zero, and the valleys fall below it.
    pub height: f64,
    /// About how many metres wide the largest hills are.
    pub wavelength: f64,
    /// How many sizes of hill there are, each half the one before.
    pub octaves: u32,
}

impl Default for Noise {
    fn default() -> Self {
        Self { seed: 0, height: 100.0, wavelength: 1_000.0, octaves: 6 }
    }
}

impl Noise {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("height", self.height, 0.0..=1e6)?;
        within("wavelength", self.wavelength, 1.0..=1e9)?;
        within("octaves", self.octaves, 1.0..=16.0)
    }

    /// The height at some metres from the terrain's position.
    pub(super) fn at(&self, point: DVec2) -> f64 {
        let (mut sum, mut height, mut wavelength) = (0.0, self.height, self.wavelength);
        for octave in 0..self.octaves {
            // Shifted, or every octave would pass through zero on the first one's lattice.
            let shift = 0.37 * f64::from(octave + 1);
            let seed = self.seed.rotate_left(8) ^ u64::from(octave);
            sum += height * gradient_noise(seed, point.x / wavelength + shift, point.y / wavelength - shift);
            (height, wavelength) = (height * GAIN, wavelength / 2.0);
        }
        sum
    }

    /// No height is further from zero than this.
    pub(super) fn peak(&self) -> f64 {
        self.octave_sizes().map(|(height, _)| height * PEAK).sum()
    }

    /// How far heights may lie outside the range of samples that are `step` metres apart.
    pub(super) fn margin(&self, step: f64) -> f64 {
        let stray = |wavelength: f64| (BOW * (step / wavelength) * (step / wavelength)).min(2.0 * PEAK);
        self.octave_sizes().map(|(height, wavelength)| height * stray(wavelength)).sum()
    }

    fn octave_sizes(&self) -> impl Iterator<Item = (f64, f64)> {
        let halved = |&(height, wavelength): &(f64, f64)| Some((height * GAIN, wavelength / 2.0));
        std::iter::successors(Some((self.height, self.wavelength)), halved).take(self.octaves as usize)
    }
}

/// Perlin's noise, with a wavelength of 1.
pub(super) fn gradient_noise(seed: u64, x: f64, z: f64) -> f64 {
    let (column, row) = (floor(x), floor(z));
    let (x, z) = (x - column as f64, z - row as f64);
    let corner = |right: i64, down: i64| {
        let [along_x, along_z] = GRADIENTS[(Random::at(seed, column + right, row + down).bits() >> 61) as usize];
        along_x * (x - right as f64) + along_z * (z - down as f64)
    };
    let fade = |t: f64| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let blend = |from: f64, to: f64, share: f64| from + (to - from) * share;
    blend(blend(corner(0, 0), corner(1, 0), fade(x)), blend(corner(0, 1), corner(1, 1), fade(x)), fade(z))
}

/// Avoids `f64::floor`, a library call on baseline x86-64.
pub(in crate::content) fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated - i64::from(truncated as f64 > value)
}
