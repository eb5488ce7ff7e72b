//! Boxes that are measured in whole clicks, so that they can be compared and merged exactly.

use farfield_shm::wire::Bounds;
use glam::{IVec2, IVec3};

use super::layout::{CLICK, SECTOR_CLICKS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClickBox {
    pub min: IVec3,
    pub max: IVec3,
}

impl ClickBox {
    /// Returns the part of the sector at `grid_pos` between two heights.
    pub fn column(grid_pos: IVec2, low: impl Into<i32>, high: impl Into<i32>) -> Self {
        let [min, max] = [(grid_pos, low.into()), (grid_pos + 1, high.into())]
            .map(|(corner, y)| IVec3::new(corner.x * SECTOR_CLICKS, y, corner.y * SECTOR_CLICKS));
        Self { min, max }
    }

    /// Returns the face of the box that lies toward `direction`, which is along an axis.
    pub fn side(self, direction: IVec3) -> Self {
        Self {
            min: IVec3::select(direction.cmpgt(IVec3::ZERO), self.max, self.min),
            max: IVec3::select(direction.cmplt(IVec3::ZERO), self.min, self.max),
        }
    }

    pub fn bounds(self) -> Bounds {
        Bounds { min: self.min.as_vec3() * CLICK as f32, max: self.max.as_vec3() * CLICK as f32 }
    }
}

/// Merges boxes with equal keys wherever two of them side by side make one box.
pub(super) fn merge_boxes<K: Ord + Copy>(mut blocks: Vec<(K, ClickBox)>) -> Vec<(K, ClickBox)> {
    for (along, across) in [(0, 2), (2, 0)] {
        let section = |&(key, ClickBox { min, max }): &(K, ClickBox)| (key, min.y, max.y, min[across], max[across]);
        blocks.sort_by_key(|entry| (section(entry), entry.1.min[along]));
        blocks.dedup_by(|next, last| {
            let continues = section(next) == section(last) && next.1.min[along] == last.1.max[along];
            if continues {
                last.1.max = next.1.max;
            }
            continues
        });
    }
    blocks
}
