//! Hills without end: octaves of gradient noise, from arithmetic that every machine rounds alike.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::perlin::{Along, Square, add_noise};
use crate::content::Invalid;
use crate::content::invalid::within;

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

    /// The heights at each crossing of some `columns` and `rows`, row after row. Both are metres from the
    /// terrain's position.
    pub(super) fn over(&self, columns: &[f64], rows: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; columns.len() * rows.len()];
        for octave in self.octaves() {
            let columns = columns.iter().map(|&x| octave.column(x));
            add_noise(&mut sums, octave.seed, octave.height, columns, rows.iter().map(|&z| octave.row(z)));
        }
        sums
    }

    /// The same at a few points, which is quickest if they are close together.
    pub(super) fn at<const N: usize>(&self, points: [DVec2; N]) -> [f64; N] {
        let mut sums = [0.0; N];
        for octave in self.octaves() {
            let mut square = None;
            for (sum, point) in sums.iter_mut().zip(points) {
                let (column, row) = (octave.column(point.x), octave.row(point.y));
                *sum += octave.height * Square::around(&mut square, octave.seed, column, row).at(column, row);
            }
        }
        sums
    }

    /// No height is further from zero than this.
    pub(super) fn peak(&self) -> f64 {
        self.octaves().map(|octave| octave.height * PEAK).sum()
    }

    /// How far heights may lie outside the range of samples that are `step` metres apart.
    pub(super) fn margin(&self, step: f64) -> f64 {
        let stray = |wavelength: f64| (BOW * (step / wavelength) * (step / wavelength)).min(2.0 * PEAK);
        self.octaves().map(|octave| octave.height * stray(octave.wavelength)).sum()
    }

    fn octaves(&self) -> impl Iterator<Item = Octave> {
        let halved = |&(height, wavelength): &(f64, f64)| Some((height * GAIN, wavelength / 2.0));
        let sizes = std::iter::successors(Some((self.height, self.wavelength)), halved);
        (0..self.octaves).zip(sizes).map(|(index, (height, wavelength))| Octave {
            seed: self.seed.rotate_left(8) ^ u64::from(index),
            height,
            wavelength,
            shift: 0.37 * f64::from(index + 1),
        })
    }
}

struct Octave {
    seed: u64,
    height: f64,
    wavelength: f64,
    /// In wavelengths. Without it every octave would pass through zero on the first one's lattice.
    shift: f64,
}

impl Octave {
    fn column(&self, x: f64) -> Along {
        Along::new(x / self.wavelength + self.shift)
    }

    fn row(&self, z: f64) -> Along {
        Along::new(z / self.wavelength - self.shift)
    }
}
