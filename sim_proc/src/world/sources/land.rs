//! Terrain or a planet, as something solid. Its tiles lie on its own grid, whatever is drawn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use crate::content::{Blueprint, Extent, Ground, Landscape, Tile};
use crate::limits::{MAX_CAST_TILES, MAX_REACHED_TILES};
use crate::physics::{Impact, Pose, Probe, Solid};
use crate::world::WorldError;
use crate::world::freezing::{Depot, Memo, Need};

const TILE_VERTICES: u64 = (Tile::QUADS as u64 + 1).pow(2);
/// Metres that a ray is moved aside by, when it may have run between two triangles of a planet.
const NUDGE: f64 = 1e-5;

pub(crate) struct Land {
    pub shape: Landscape,
    /// What every tile is made of.
    pub blueprint: Blueprint,
    pub tiles: Memo<[i64; 2], Option<(Solid, Pose)>>,
}

impl Land {
    pub(super) fn new(space: SpaceId, shape: Landscape, depot: &Arc<Depot>) -> Self {
        // A height field has heights and flags. A mesh has triangles, their normals and a tree of them too.
        let (friction, tiles) = match &shape {
            Landscape::Flat(ground) => (ground.terrain().friction, Memo::new(depot, space, |_| 9 * TILE_VERTICES)),
            Landscape::Round(globe) => (globe.planet().friction, Memo::new(depot, space, |_| 480 * TILE_VERTICES)),
        };
        Self { shape, blueprint: Blueprint { friction, ..Blueprint::default() }, tiles }
    }

    pub fn ground(&self) -> Option<&Ground> {
        self.shape.ground()
    }

    /// Metres from the space's origin to its highest ground, if the land lies around that origin as a
    /// planet's does. Otherwise 0.
    pub fn ceiling(&self) -> f64 {
        self.shape.globe().map_or(0.0, |globe| globe.shell()[1])
    }

    /// The finest tiles that may reach into `area` or lie over it, in a fixed order. The land is solid beneath them.
    pub fn tiles_in(&self, area: Extent) -> impl Iterator<Item = Tile> {
        let flat = self.ground().map(|_| self.surface_tiles_in(Extent { max: area.max.with_y(f64::MAX), ..area }));
        let round = self.shape.globe().map(|globe| globe.tiles_over(area).take(MAX_REACHED_TILES));
        flat.into_iter().flatten().chain(round.into_iter().flatten())
    }

    /// The finest tiles that may reach into `area`, in a fixed order.
    pub fn surface_tiles_in(&self, area: Extent) -> impl Iterator<Item = Tile> {
        let is_near = |ground: &&Ground| ground.extent_under(area).is_some_and(|land| land.overlaps(area));
        let flat = self.ground().filter(is_near).into_iter().flat_map(move |ground| ground.tiles(0, area));
        let flat = flat.take(MAX_REACHED_TILES).filter(move |&tile| self.shape.tile_extent_in(tile, area).is_some());
        flat.chain(self.shape.globe().into_iter().flat_map(move |globe| globe.tiles_in(area)).take(MAX_REACHED_TILES))
    }

    /// One of the finest tiles, and where it stands.
    pub fn solid(&self, tile: Tile, need: Need) -> Option<(Solid, Pose)> {
        let make = || match &self.shape {
            Landscape::Flat(ground) => ground.tile_collider(tile.x, tile.z).map(|tile| Solid::of_terrain(&tile)),
            Landscape::Round(globe) => Solid::of_globe(globe.tile_mesh(tile)),
        };
        Option::clone(&self.tiles.get([tile.x, tile.z], self.shape.tile_extent(tile)?, need, make))
    }

    /// The first touch of the land. It descends the quadtree nearest tile first, so a long cast
    /// builds only the tiles that it comes close to.
    pub fn cast(&self, probe: &Probe<'_>) -> Result<Option<Impact>, WorldError> {
        let path = probe.extent().grown(NUDGE);
        // Distances that aren't negative are in the same order as their bits.
        let entry = |tile: Tile| {
            let distance = probe.enters(self.shape.tile_extent_in(tile, path)?)?;
            Some(Reverse((distance.to_bits(), tile.level, tile.x, tile.z)))
        };
        let mut queue: BinaryHeap<_> = match &self.shape {
            Landscape::Flat(ground) => {
                let tile_metres = ground.terrain().spacing.min_element() * Tile::QUADS as f64;
                let level = ((path.size().max_element() / tile_metres) as u64).checked_ilog2().unwrap_or(0);
                ground.tiles(level.min(ground.top_level()), path).filter_map(entry).collect()
            }
            Landscape::Round(globe) => globe.faces().filter_map(entry).collect(),
        };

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
            let impact = self.solid(tile, Need::Tick).and_then(|(solid, pose)| self.cast_on_tile(probe, &solid, pose));
            first = first.into_iter().chain(impact).min_by(|a, b| a.distance.total_cmp(&b.distance));
        }
        Ok(first)
    }

    fn cast_on_tile(&self, probe: &Probe<'_>, solid: &Solid, pose: Pose) -> Option<Impact> {
        probe.cast(solid, pose).or_else(|| {
            self.shape.globe().filter(|_| probe.solid.is_none())?;
            let (left, above) = probe.direction.any_orthonormal_pair();
            let moved = |aside: DVec3| Pose { position: pose.position + aside * NUDGE, ..pose };
            [left + 0.3 * above, above - 0.3 * left].into_iter().find_map(|aside| probe.cast(solid, moved(aside)))
        })
    }
}
