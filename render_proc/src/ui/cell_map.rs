//! A top-down map of the cells around the camera, which shows those that are live, frozen and unloaded.

use std::collections::BTreeMap;

use egui::{Color32, Rect, RichText, Sense, Shape, Stroke, Ui, Vec2};
use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::{CellState, CellStatus};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Each state with its name and colour. A column of cells shows the first state that any of its cells is in.
const LEGEND: [(CellState, &str, Color32); 3] = [
    (CellState::LIVE, "live", Color32::from_rgb(255, 170, 50)),
    (CellState::FROZEN, "frozen", Color32::from_rgb(70, 160, 255)),
    (CellState::UNLOADED, "unloaded", Color32::from_gray(110)),
];
/// The width of the map, in points.
const MAP_SIZE: f32 = 220.0;
/// The least and the most cells shown on either side of the camera's.
const EXTENT_RANGE: [i64; 2] = [4, 24];

#[derive(Clone, Debug, PartialEq)]
pub struct CellMap {
    /// Indices into [`LEGEND`], by cells along X and Z from the camera's.
    columns: BTreeMap<[i64; 2], usize>,
    /// The number of cells in each state, at all heights.
    counts: [usize; 3],
    cell_metres: f64,
    /// The camera's position, in cells from its cell's corner.
    camera: DVec2,
    heading: DVec2,
}

impl CellMap {
    /// Builds the map. Distant cells, which are listed for other views, are left out.
    pub fn around(viewpoint: &Viewpoint, cells: &[CellStatus]) -> Self {
        let (location, cell_metres) = (viewpoint.location, viewpoint.cell_size.metres());
        let (mut columns, mut counts) = (BTreeMap::new(), [0; 3]);
        for status in cells.iter().filter(|status| status.space == location.space) {
            let column = [0, 2].map(|axis| status.cell.0[axis].saturating_sub(location.cell.0[axis]));
            let legend_index = LEGEND.iter().position(|(state, ..)| *state == status.state);
            if let Some(legend_index) =
                legend_index.filter(|_| column.iter().all(|cells| (-EXTENT_RANGE[1]..=EXTENT_RANGE[1]).contains(cells)))
            {
                counts[legend_index] += 1;
                columns.entry(column).and_modify(|first| *first = legend_index.min(*first)).or_insert(legend_index);
            }
        }
        // The heading comes from the camera's right vector, which stays level even when it looks straight down.
        let heading = (viewpoint.rotation * DVec3::X).xz().normalize_or(DVec2::X).perp() * -1.0;
        Self { columns, counts, cell_metres, camera: location.offset.xz() / cell_metres, heading }
    }

    /// Draws the map, with X to the right and Z down.
    pub fn show(&self, ui: &mut Ui) {
        let extent = self.columns.keys().flatten().map(|cells| cells.abs()).fold(EXTENT_RANGE[0], i64::max);
        let cell = MAP_SIZE / (2 * extent + 1) as f32;
        let (response, painter) = ui.allocate_painter(Vec2::splat(MAP_SIZE), Sense::hover());
        let points = |cells: DVec2| Vec2::new(cells.x as f32, cells.y as f32) * cell;
        let origin = response.rect.min + Vec2::splat(extent as f32 * cell);
        for (&[x, z], &legend_index) in &self.columns {
            let square = Rect::from_min_size(origin + points(DVec2::new(x as f64, z as f64)), Vec2::splat(cell));
            painter.rect_filled(square.shrink(0.5), 0.0, LEGEND[legend_index].2);
        }

        let (camera, forward) = (origin + points(self.camera), points(self.heading) / cell);
        let arrow = [forward * 9.0, forward.rot90() * 4.5 - forward * 4.0, forward.rot90() * -4.5 - forward * 4.0];
        let arrow = arrow.map(|corner| camera + corner).into();
        painter.add(Shape::convex_polygon(arrow, Color32::WHITE, Stroke::new(1.0, Color32::BLACK)));

        let label = |ui: &mut Ui, text: String, color| _ = ui.label(RichText::new(text).size(11.5).color(color));
        if self.columns.is_empty() {
            label(ui, "No cell near here holds anything.".into(), Color32::WHITE);
        }
        ui.horizontal(|ui| {
            for ((_, name, color), count) in LEGEND.into_iter().zip(self.counts) {
                label(ui, format!("{count} {name}"), color.lerp_to_gamma(Color32::WHITE, 0.25));
            }
        });
        label(ui, format!("cells of {} m, with −Z up", self.cell_metres), Color32::from_gray(175));
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::coords::Cell;

    use super::*;

    #[test]
    fn a_column_shows_its_most_active_cell_and_far_cells_are_left_out() {
        let mut viewpoint = Viewpoint::default();
        viewpoint.location.cell = Cell([156_250, 3, -9]);
        let cells = [
            ([156_251, 0, -9], CellState::UNLOADED),
            ([156_251, 1, -9], CellState::LIVE),
            ([156_250, 0, -11], CellState::FROZEN),
            ([i64::MIN, 0, -9], CellState::LIVE),
            ([156_250, 0, -9], CellState(77)),
        ];
        let cells = cells.map(|(cell, state)| CellStatus { cell: Cell(cell), state, ..CellStatus::default() });
        let map = CellMap::around(&viewpoint, &cells);
        assert_eq!((map.columns, map.counts), ([([1, 0], 0), ([0, -2], 1)].into(), [1, 1, 1]));
        assert_eq!(map.heading, DVec2::NEG_Y);
    }
}
