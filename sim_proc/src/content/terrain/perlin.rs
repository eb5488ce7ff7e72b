//! Perlin's gradient noise in a plane, with a wavelength of 1.
//!
//! Most of its cost is in choosing the gradients of a square of the lattice, and the rest depends on one axis
//! at a time. So it is worked out for whole grids of points, which share both.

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

/// A place along one axis.
#[derive(Clone, Copy)]
pub(super) struct Along {
    /// The line of the lattice at or before it.
    line: i64,
    /// The way from there to the next, from 0 to 1.
    share: f64,
    /// How much the next one counts for.
    fade: f64,
}

impl Along {
    pub fn new(place: f64) -> Self {
        let line = floor(place);
        let t = place - line as f64;
        Self { line, share: t, fade: t * t * t * (t * (t * 6.0 - 15.0) + 10.0) }
    }
}

/// One square of the lattice.
#[derive(Clone, Copy)]
pub(super) struct Square {
    lines: [i64; 2],
    /// The gradients at its corners, by column and then by row.
    sides: [[[f64; 2]; 2]; 2],
}

impl Square {
    /// The square that holds a point. It takes the place of the `last`, and what it can from it.
    pub fn around(last: &mut Option<Self>, seed: u64, column: Along, row: Along) -> Self {
        let side = |x| [row.line, row.line + 1].map(|z| GRADIENTS[(Random::at(seed, x, z).bits() >> 61) as usize]);
        let (lines, x) = ([column.line, row.line], column.line);
        *last.insert(match *last {
            Some(same) if same.lines == lines => same,
            Some(left) if left.lines == [x - 1, row.line] => Self { lines, sides: [left.sides[1], side(x + 1)] },
            _ => Self { lines, sides: [side(x), side(x + 1)] },
        })
    }

    /// The noise at a point within it.
    pub fn at(&self, column: Along, row: Along) -> f64 {
        let corner = |right: usize, down: usize| {
            let [along_x, along_z] = self.sides[right][down];
            along_x * (column.share - right as f64) + along_z * (row.share - down as f64)
        };
        let blend = |from: f64, to: f64, share: f64| from + (to - from) * share;
        blend(blend(corner(0, 0), corner(1, 0), column.fade), blend(corner(0, 1), corner(1, 1), column.fade), row.fade)
    }
}

/// Adds `height` times the noise at each crossing of `columns` and `rows` to `sums`, which lie row after row.
pub(super) fn add_noise(
    sums: &mut [f64],
    seed: u64,
    height: f64,
    columns: impl Iterator<Item = Along>,
    rows: impl Iterator<Item = Along>,
) {
    let (columns, mut squares) = (Vec::from_iter(columns), Vec::<Square>::new());
    for (sums, row) in sums.chunks_exact_mut(columns.len()).zip(rows) {
        if squares.first().is_none_or(|square| square.lines[1] != row.line) {
            let mut last = None;
            squares.clear();
            squares.extend(columns.iter().map(|&column| Square::around(&mut last, seed, column, row)));
        }
        for ((sum, square), &column) in sums.iter_mut().zip(&squares).zip(&columns) {
            *sum += height * square.at(column, row);
        }
    }
}

/// Avoids `f64::floor`, a library call on baseline x86-64.
pub(in crate::content) fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated - i64::from(truncated as f64 > value)
}
