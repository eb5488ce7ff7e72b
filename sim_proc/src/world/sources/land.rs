//! Terrain as something solid. Its tiles lie on the terrain's own grid, whatever is drawn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use crate::content::{Blueprint, Extent, Ground, Library, Terrain, Tile};
use crate::limits::{MAX_CAST_TILES, MAX_REACHED_TILES};
use crate::physics::{Impact, Pose, Probe, Solid};
use crate::world::WorldError;
use crate::world::freezing::{Depot, Memo, Need};

/// Bytes in a tile's heights and flags.
const TILE_BYTES: u64 = 9 * (Tile::QUADS as u64 + 1).pow(2);

pub(crate) struct Land {
    ground: Ground,
    /// What every tile is made of.
    pub blueprint: Blueprint,
    pub tiles: Memo<[i64; 2], Option<(Solid, Pose)>>,
}

impl Land {
    pub(super) fn open(terrain: &Terrain, library: &Library, depot: &Arc<Depot>) -> Result<Self, WorldError> {
        let blueprint = Blueprint { friction: terrain.friction, ..Blueprint::default() };
        Ok(Self { ground: terrain.open(library)?, blueprint, tiles: Memo::new(depot, |_| TILE_BYTES) })
    }

    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// The finest tiles that may reach into `area`, in a fixed order.
    pub fn tiles_in(&self, area: Extent) -> impl Iterator<Item = Tile> {
        let is_near = self.ground.extent_under(area).is_some_and(|land| land.overlaps(area));
        let tiles = self.ground.tiles(0, area).take(if is_near { MAX_REACHED_TILES } else { 0 });
        tiles.filter(move |&tile| self.ground.tile_extent(tile).is_some_and(|land| land.overlaps(area)))
    }

    /// One of the finest tiles, and where it stands.
    pub fn solid(&self, tile: Tile, need: Need) -> Option<(Solid, Pose)> {
        let make = || self.ground.tile_collider(tile.x, tile.z).map(|collider| Solid::of_terrain(&collider));
        Option::clone(&self.tiles.get([tile.x, tile.z], self.ground.tile_extent(tile)?, need, make))
    }

    /// The first touch of the land. It descends the quadtree nearest tile first, so a long cast
    /// builds only the tiles that it comes close to.
    pub fn cast(&self, probe: &Probe<'_>) -> Result<Option<Impact>, WorldError> {
        // Distances that aren't negative are in the same order as their bits.
        let entry = |tile: Tile| {
            Some(Reverse((probe.enters(self.ground.tile_extent(tile)?)?.to_bits(), tile.level, tile.x, tile.z)))
        };
        let path = probe.extent();
        let tile_metres = self.ground.terrain().spacing.min_element() * Tile::QUADS as f64;
        let level = ((path.size().max_element() / tile_metres) as u64)
            .checked_ilog2()
            .unwrap_or(0)
            .min(self.ground.top_level());
        let mut queue: BinaryHeap<_> = self.ground.tiles(level, path).filter_map(entry).collect();

        let (mut first, mut built) = (None::<Impact>, 0);
        while let Some(Reverse((distance, level, x, z))) = queue.pop() {
            if first.is_some_and(|first| first.distance <= f64::from_bits(distance)) {
                break;
            }
            let tile = Tile { level, x, z };
            if let Some(children) = tile.children() {
                queue.extend(children.into_iter().filter_map(entry));
                continue;
            }
            built += 1;
            WorldError::at_most(built, MAX_CAST_TILES, "tiles of terrain that one cast skims")?;
            let impact = self.solid(tile, Need::Tick).and_then(|(solid, pose)| probe.cast(&solid, pose));
            first = first.into_iter().chain(impact).min_by(|a, b| a.distance.total_cmp(&b.distance));
        }
        Ok(first)
    }
}
