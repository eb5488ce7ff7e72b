//! Boxes that are whole clicks along every axis, and so can be compared and joined exactly.

use farfield_shm::wire::Bounds;
use glam::{IVec2, IVec3};

use super::layout::{CLICK, SECTOR_CLICKS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub min: IVec3,
    pub max: IVec3,
}

impl Block {
    /// The part of the sector at `spot` between two heights.
    pub fn column(spot: IVec2, low: impl Into<i32>, high: impl Into<i32>) -> Self {
        let [min, max] = [(spot, low.into()), (spot + 1, high.into())]
            .map(|(corner, y)| IVec3::new(corner.x * SECTOR_CLICKS, y, corner.y * SECTOR_CLICKS));
        Self { min, max }
    }

    /// Its face that lies toward `way`, which is along an axis.
    pub fn side(self, way: IVec3) -> Self {
        Self {
            min: IVec3::select(way.cmpgt(IVec3::ZERO), self.max, self.min),
            max: IVec3::select(way.cmplt(IVec3::ZERO), self.min, self.max),
        }
    }

    pub fn bounds(self) -> Bounds {
        Bounds { min: self.min.as_vec3() * CLICK as f32, max: self.max.as_vec3() * CLICK as f32 }
    }
}

/// Joins blocks with equal keys wherever two make one box side by side.
pub(super) fn merged<K: Ord + Copy>(mut blocks: Vec<(K, Block)>) -> Vec<(K, Block)> {
    for (along, across) in [(0, 2), (2, 0)] {
        let section = |&(key, Block { min, max }): &(K, Block)| (key, min.y, max.y, min[across], max[across]);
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
