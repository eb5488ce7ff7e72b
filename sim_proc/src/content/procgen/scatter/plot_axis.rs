//! The layout of a scatter's plots along one axis.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A row of plots, grouped in blocks with a street between them. Offsets are in metres from the scatter's position,
/// which is in the middle of a street. Plot 0 is the first after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::content) struct PlotAxis {
    /// The width of a plot.
    #[serde(rename = "spacing")]
    pub spacing: f64,
    /// The number of plots in a block.
    #[serde(rename = "block")]
    pub block: u32,
    /// The width of a street.
    #[serde(rename = "street")]
    pub street: f64,
}

impl PlotAxis {
    /// Returns the offset of a plot's centre.
    pub fn middle(&self, plot: i64) -> f64 {
        let (block, within) = (plot.div_euclid(self.block.into()), plot.rem_euclid(self.block.into()));
        block as f64 * self.period() + self.street / 2.0 + (within as f64 + 0.5) * self.spacing
    }

    /// Returns the plots whose centres lie from `from` up to `to`.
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

/// Returns the intersection of two ranges.
pub(super) fn overlap(a: &Range<i64>, b: &Range<i64>) -> Range<i64> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}
