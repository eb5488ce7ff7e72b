//! The stores that pathfinding uses.

use farfield_shm::coords::SpaceId;

use super::TileCache;
use super::navmesh::{Grid, TileGeometry, TileIndex};
use crate::state::{Entities, FrozenEntities, Halt, Spaces, up_against};
use glam::DVec3;

pub(crate) struct Navigator<'a> {
    pub spaces: &'a Spaces,
    pub entities: &'a mut Entities,
    pub frozen: &'a FrozenEntities,
    pub cache: &'a mut TileCache,
}

impl Navigator<'_> {
    pub(super) fn reborrow(&mut self) -> Navigator<'_> {
        Navigator { spaces: self.spaces, entities: self.entities, frozen: self.frozen, cache: self.cache }
    }

    /// The unit direction that is up for walkers: against their weight where the space has a mass, and else +Y.
    pub(super) fn up_at(&self, space: SpaceId, position: DVec3) -> DVec3 {
        let has_mass = self.spaces.get(space).is_some_and(|node| node.config.gm > 0.0);
        has_mass.then(|| up_against(self.spaces.field(space).pull(position, DVec3::ZERO))).flatten().unwrap_or(DVec3::Y)
    }

    /// Gathers the static colliders that a tile is baked from. It waits for cells that are not in memory.
    pub(super) fn geometry(&mut self, space: SpaceId, grid: Grid, place: TileIndex) -> Result<TileGeometry, Halt> {
        TileGeometry::gather(self.spaces, self.entities, self.frozen, space, grid, place)
    }

    /// Hands the baking threads as many expected tiles as they have room for, starting with those needed soonest.
    pub(super) fn bake_ahead(&mut self, tick: u64) {
        for _ in 0..self.cache.spare_capacity() {
            let Some((space, grid, place)) = self.cache.take_expected(tick) else { return };
            // A cell that can't be read halts only the tick that really needs it.
            if let Ok(geometry) = self.geometry(space, grid, place) {
                self.cache.bake_in_background(geometry);
            }
        }
    }
}
