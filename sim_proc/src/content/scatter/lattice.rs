//! The plots of a scatter along one axis.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Plots in blocks, with a street between blocks. Metres are from the scatter's position, which is
/// in the middle of a street, and plot 0 is the first beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Lattice {
    /// The width of a plot.
    pub spacing: f64,
    /// Plots in a block.
    pub block: u32,
    /// The width of a street.
    pub street: f64,
}

impl Lattice {
    /// The middle of a plot.
    pub fn middle(&self, plot: i64) -> f64 {
        let (block, within) = (plot.div_euclid(self.block.into()), plot.rem_euclid(self.block.into()));
        block as f64 * self.period() + self.street / 2.0 + (within as f64 + 0.5) * self.spacing
    }

    /// The plots whose middles are from `from` up to `to`.
    pub fn plots(&self, from: f64, to: f64) -> Range<i64> {
        let start = self.first_from(from);
        start..self.first_from(to).max(start)
    }

    fn first_from(&self, offset: f64) -> i64 {
        let block = (offset / self.period()).floor();
        let within = (offset - block * self.period() - self.street / 2.0) / self.spacing - 0.5;
        block as i64 * i64::from(self.block) + within.ceil().clamp(0.0, self.block.into()) as i64
    }

    fn period(&self) -> f64 {
        f64::from(self.block) * self.spacing + self.street
    }
}

/// The part that two ranges share.
pub(super) fn overlap(a: &Range<i64>, b: &Range<i64>) -> Range<i64> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}
