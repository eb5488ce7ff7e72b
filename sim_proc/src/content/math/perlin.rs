//! Two-dimensional Perlin noise, with a wavelength of 1.
//!
//! Most of the cost is in choosing a lattice cell's gradients, and the rest depends on one axis at a time. So noise is
//! evaluated for whole grids of points, which share both.

use super::random::Random;
use super::scalar::floor;

/// Unit gradients, rotated a sixteenth of a turn off the axes so that the axes don't show as ridges.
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

/// A coordinate along one axis, split into the terms that the noise needs.
#[derive(Clone, Copy)]
pub(in crate::content) struct PerlinAxis {
    /// The lattice line at or before the coordinate.
    line: i64,
    /// The distance past that line, from 0 to 1.
    fraction: f64,
    /// The interpolation weight of the next line.
    fade: f64,
}

impl PerlinAxis {
    pub fn new(place: f64) -> Self {
        let line = floor(place);
        let t = place - line as f64;
        Self { line, fraction: t, fade: t * t * t * (t * (t * 6.0 - 15.0) + 10.0) }
    }
}

/// One cell of the lattice.
#[derive(Clone, Copy)]
pub(in crate::content) struct PerlinCell {
    lines: [i64; 2],
    /// The gradients at the cell's corners, by column and then by row.
    sides: [[[f64; 2]; 2]; 2],
}

impl PerlinCell {
    /// Returns the cell that contains a point. `last` caches the previous cell, whose gradients are reused if possible.
    pub fn around(last: &mut Option<Self>, seed: u64, column: PerlinAxis, row: PerlinAxis) -> Self {
        let side = |x| [row.line, row.line + 1].map(|z| GRADIENTS[(Random::at(seed, x, z).bits() >> 61) as usize]);
        let (lines, x) = ([column.line, row.line], column.line);
        *last.insert(match *last {
            Some(same) if same.lines == lines => same,
            Some(left) if left.lines == [x - 1, row.line] => Self { lines, sides: [left.sides[1], side(x + 1)] },
            _ => Self { lines, sides: [side(x), side(x + 1)] },
        })
    }

    /// Returns the noise at a point in the cell.
    pub fn at(&self, column: PerlinAxis, row: PerlinAxis) -> f64 {
        let corner = |right: usize, down: usize| {
            let [along_x, along_z] = self.sides[right][down];
            along_x * (column.fraction - right as f64) + along_z * (row.fraction - down as f64)
        };
        let blend = |from: f64, to: f64, fraction: f64| from + (to - from) * fraction;
        blend(blend(corner(0, 0), corner(1, 0), column.fade), blend(corner(0, 1), corner(1, 1), column.fade), row.fade)
    }
}

/// Adds `height` times the noise at each crossing of `columns` and `rows` to `sums`, which is in row-major order.
pub(in crate::content) fn add_noise(
    sums: &mut [f64],
    seed: u64,
    height: f64,
    columns: impl Iterator<Item = PerlinAxis>,
    rows: impl Iterator<Item = PerlinAxis>,
) {
    let (columns, mut squares) = (Vec::from_iter(columns), Vec::<PerlinCell>::new());
    for (sums, row) in sums.chunks_exact_mut(columns.len()).zip(rows) {
        if squares.first().is_none_or(|square| square.lines[1] != row.line) {
            let mut last = None;
            squares.clear();
            squares.extend(columns.iter().map(|&column| PerlinCell::around(&mut last, seed, column, row)));
        }
        for ((sum, square), &column) in sums.iter_mut().zip(&squares).zip(&columns) {
            *sum += height * square.at(column, row);
        }
    }
}
