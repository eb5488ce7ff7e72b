//! Validating a scatter that was loaded from a save.

use farfield_shm::coords::CellSize;

use super::generator::Scatter;
use super::kind::ScatterKind;
use crate::content::Invalid;
use crate::content::error::{COORDINATE_RANGE, UNIT_RANGE, all_within, at_most, require, within};
use crate::content::procgen::planet::Chart;
use crate::limits::{MAX_SCATTER_PER_CELL, MAX_SIZE};
use glam::DVec3;

impl Scatter {
    pub(in crate::content) fn validate(&self, cell_size: CellSize) -> Result<(), Invalid> {
        for axis in self.axes {
            within("scatter.grid.spacing", axis.spacing, 1e-3..=MAX_SIZE)?;
            within("scatter.grid.block", axis.block, 1.0..=1e6)?;
            within("scatter.grid.street", axis.street, 0.0..=MAX_SIZE)?;
        }
        let per_cell: f64 = self.axes.iter().map(|axis| (cell_size.metres() / axis.spacing).ceil()).product();
        at_most("scatter", per_cell, MAX_SCATTER_PER_CELL as f64, "plots in a cell")?;
        within("scatter.grid.jitter", self.jitter, UNIT_RANGE)?;
        all_within::<f64>("scatter.position", self.position, COORDINATE_RANGE)?;
        let mut ranges = self.plots.iter().chain(&self.clearing);
        let has_plots =
            ranges.all(|plots| -(1 << 60) < plots.start && plots.start <= plots.end && plots.end < (1 << 60));
        require(has_plots && !self.kinds.is_empty(), "scatter", "has no plots, or no kinds", "load its scene again")?;
        let is_sound = self.on_planet.as_ref().is_none_or(|layout| {
            let numbers = [layout.bounds.min, layout.bounds.max, DVec3::splat(layout.lift)];
            matches!(layout.charts.len(), 1 | 6)
                && layout.charts.iter().all(Chart::is_sound)
                && numbers.iter().all(|it| all_within::<f64>("", *it, COORDINATE_RANGE).is_ok())
        });
        require(is_sound, "scatter", "lies nowhere on its planet", "load its scene again")?;
        self.kinds.iter().try_for_each(ScatterKind::validate)
    }
}
