//! Endless terrain from octaves of Perlin noise, using only arithmetic that every machine rounds the same way.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec2;

use crate::content::math::{PerlinAxis, PerlinCell, add_noise};
use crate::content::spec::TerrainNoise;

/// The greatest absolute value of one octave, given unit gradients.
const PEAK: f64 = FRAC_1_SQRT_2;
/// An octave differs from a bilinear patch that is `s` wavelengths wide by less than this times `s²`.
const MAX_CURVATURE: f64 = 4.0;
/// Each octave's amplitude, as a fraction of the one before.
const GAIN: f64 = 0.48;

impl TerrainNoise {
    /// Returns the heights where `columns` and `rows` cross, in row-major order. Both are in metres from the terrain's
    /// position.
    pub(super) fn over(&self, columns: &[f64], rows: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; columns.len() * rows.len()];
        for octave in self.octaves() {
            let columns = columns.iter().map(|&x| octave.column(x));
            add_noise(&mut sums, octave.seed, octave.height, columns, rows.iter().map(|&z| octave.row(z)));
        }
        sums
    }

    /// Returns the heights at a few points. It is fastest if they are close together.
    pub(super) fn at<const N: usize>(&self, points: [DVec2; N]) -> [f64; N] {
        let mut sums = [0.0; N];
        for octave in self.octaves() {
            let mut square = None;
            for (sum, point) in sums.iter_mut().zip(points) {
                let (column, row) = (octave.column(point.x), octave.row(point.y));
                *sum += octave.height * PerlinCell::around(&mut square, octave.seed, column, row).at(column, row);
            }
        }
        sums
    }

    /// Returns an upper bound on the absolute height.
    pub(super) fn peak(&self) -> f64 {
        self.octaves().map(|octave| octave.height * PEAK).sum()
    }

    /// Returns how far heights may lie outside the range of samples that are `step` metres apart.
    pub(super) fn margin(&self, step: f64) -> f64 {
        let error = |wavelength: f64| (MAX_CURVATURE * (step / wavelength) * (step / wavelength)).min(2.0 * PEAK);
        self.octaves().map(|octave| octave.height * error(octave.wavelength)).sum()
    }

    fn octaves(&self) -> impl Iterator<Item = PerlinOctave> {
        let halved = |&(height, wavelength): &(f64, f64)| Some((height * GAIN, wavelength / 2.0));
        let sizes = std::iter::successors(Some((self.height, self.wavelength)), halved);
        (0..self.octaves).zip(sizes).map(|(index, (height, wavelength))| PerlinOctave {
            seed: self.seed.rotate_left(8) ^ u64::from(index),
            height,
            wavelength,
            shift: 0.37 * f64::from(index + 1),
        })
    }
}

struct PerlinOctave {
    seed: u64,
    height: f64,
    wavelength: f64,
    /// An offset in wavelengths. Without it, every octave would pass through zero on the first one's lattice.
    shift: f64,
}

impl PerlinOctave {
    fn column(&self, x: f64) -> PerlinAxis {
        PerlinAxis::new(x / self.wavelength + self.shift)
    }

    fn row(&self, z: f64) -> PerlinAxis {
        PerlinAxis::new(z / self.wavelength - self.shift)
    }
}
