//! The collider of a terrain or a planet. Its tiles lie on its own grid, whatever is drawn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use crate::content::{Blueprint, Extent, Landscape, TerrainSurface, TerrainTile};
use crate::limits::{MAX_CAST_TILES, MAX_REACHED_TILES};
use crate::physics::{CastHit, CollisionShape, Pose, Probe};
use crate::state::error::WorldError;
use crate::state::residency::{GeneratedCache, LoadMode, ResidencyTracker};

const TILE_VERTICES: u64 = (TerrainTile::QUADS as u64 + 1).pow(2);
/// Metres that a ray is moved aside by, when it may have run between two triangles of a mesh.
const NUDGE: f64 = 1e-5;
/// The tiles across an area that is too wide to search tile by tile.
const WIDE_TILES: f64 = 16.0;

pub(crate) struct LandCollider {
    pub shape: Landscape,
    /// What every tile is made of.
    pub blueprint: Blueprint,
    pub tiles: GeneratedCache<[i64; 2], Option<(CollisionShape, Pose)>>,
}

impl LandCollider {
    pub(super) fn new(space: SpaceId, shape: Landscape, residency: &Arc<ResidencyTracker>) -> Self {
        // A height field has heights and flags. A mesh has triangles, their normals and a tree of them too.
        let (friction, tiles) = match &shape {
            Landscape::Flat(ground) => {
                (ground.terrain().friction, GeneratedCache::new(residency, space, |_| 9 * TILE_VERTICES))
            }
            Landscape::Round(globe) => {
                (globe.planet().friction, GeneratedCache::new(residency, space, |_| 480 * TILE_VERTICES))
            }
        };
        Self { shape, blueprint: Blueprint { friction, ..Blueprint::default() }, tiles }
    }

    pub fn ground(&self) -> Option<&TerrainSurface> {
        self.shape.ground()
    }

    /// Metres from the space's origin to its highest ground, if the land lies around that origin as a
    /// planet's does. Otherwise 0.
    pub fn ceiling(&self) -> f64 {
        self.shape.planet().map_or(0.0, |globe| globe.shell()[1])
    }

    /// Whether the land may reach into `area` or lie over it. It is quick for an area of any size.
    pub fn may_touch(&self, area: Extent) -> bool {
        match &self.shape {
            Landscape::Flat(ground) => ground.extent_under(area).is_some_and(|land| area.min.y <= land.max.y),
            Landscape::Round(globe) => {
                let is_wide = area.size().max_element() > WIDE_TILES * globe.tile_width(0);
                area.distance(DVec3::ZERO) <= self.ceiling() && (is_wide || globe.tiles_over(area).next().is_some())
            }
        }
    }

    /// The finest tiles that may reach into `area` or lie over it, in a fixed order. The land is solid beneath them.
    pub fn tiles_in(&self, area: Extent) -> impl Iterator<Item = TerrainTile> {
        let flat = self.ground().map(|_| self.surface_tiles_in(Extent { max: area.max.with_y(f64::MAX), ..area }));
        let round = self.shape.planet().map(|globe| globe.tiles_over(area).take(MAX_REACHED_TILES));
        flat.into_iter().flatten().chain(round.into_iter().flatten())
    }

    /// The finest tiles that may reach into `area`, in a fixed order.
    pub fn surface_tiles_in(&self, area: Extent) -> impl Iterator<Item = TerrainTile> {
        let is_near = |ground: &&TerrainSurface| ground.extent_under(area).is_some_and(|land| land.overlaps(area));
        let flat = self.ground().filter(is_near).into_iter().flat_map(move |ground| ground.tiles(0, area));
        let flat = flat.take(MAX_REACHED_TILES).filter(move |&tile| self.shape.tile_extent_in(tile, area).is_some());
        flat.chain(self.shape.planet().into_iter().flat_map(move |globe| globe.tiles_in(area)).take(MAX_REACHED_TILES))
    }

    /// One of the finest tiles, and where it stands.
    pub fn solid(&self, tile: TerrainTile, mode: LoadMode) -> Option<(CollisionShape, Pose)> {
        let make = || match &self.shape {
            Landscape::Flat(ground) => {
                ground.tile_collider(tile.x, tile.z).map(|tile| CollisionShape::of_terrain(&tile))
            }
            Landscape::Round(globe) => CollisionShape::of_tile(globe.tile_mesh(tile)),
        };
        Option::clone(&self.tiles.get([tile.x, tile.z], self.shape.tile_extent(tile)?, mode, make))
    }

    /// The first touch of the land. It descends the quadtree nearest tile first, so a long cast
    /// builds only the tiles that it comes close to.
    pub fn cast(&self, probe: &Probe<'_>) -> Result<Option<CastHit>, WorldError> {
        let path = probe.extent().grown(NUDGE);
        // Distances that aren't negative are in the same order as their bits.
        let entry = |tile: TerrainTile| {
            let distance = probe.enters(self.shape.tile_extent_in(tile, path)?)?;
            Some(Reverse((distance.to_bits(), tile.level, tile.x, tile.z)))
        };
        let mut queue: BinaryHeap<_> = match &self.shape {
            Landscape::Flat(ground) => {
                let tile_metres = ground.terrain().spacing.min_element() * TerrainTile::QUADS as f64;
                let level = ((path.size().max_element() / tile_metres) as u64).checked_ilog2().unwrap_or(0);
                ground.tiles(level.min(ground.top_level()), path).filter_map(entry).collect()
            }
            Landscape::Round(globe) => globe.faces().filter_map(entry).collect(),
        };

        let (mut first, mut built) = (None::<CastHit>, 0);
        while let Some(Reverse((distance, level, x, z))) = queue.pop() {
            if first.is_some_and(|first| first.distance <= f64::from_bits(distance)) {
                break;
            }
            let tile = TerrainTile { level, x, z };
            if let Some(children) = tile.children() {
                queue.extend(children.into_iter().filter_map(entry));
                continue;
            }
            built += 1;
            WorldError::at_most(built, MAX_CAST_TILES, "tiles of terrain that one cast skims")?;
            let impact =
                self.solid(tile, LoadMode::Tick).and_then(|(solid, pose)| self.cast_on_tile(probe, &solid, pose));
            first = first.into_iter().chain(impact).min_by(|a, b| a.distance.total_cmp(&b.distance));
        }
        Ok(first)
    }

    fn cast_on_tile(&self, probe: &Probe<'_>, solid: &CollisionShape, pose: Pose) -> Option<CastHit> {
        if self.shape.planet().is_some() { cast_on_mesh(probe, solid, pose) } else { probe.cast(solid, pose) }
    }
}

/// Casts on a mesh. A ray that misses is tried again a little to the side, in case it ran between two triangles.
pub(super) fn cast_on_mesh(probe: &Probe<'_>, solid: &CollisionShape, pose: Pose) -> Option<CastHit> {
    probe.cast(solid, pose).or_else(|| {
        let (left, above) = probe.solid.is_none().then(|| probe.direction.any_orthonormal_pair())?;
        let moved = |aside: DVec3| Pose { position: pose.position + aside * NUDGE, ..pose };
        [left + 0.3 * above, above - 0.3 * left].into_iter().find_map(|aside| probe.cast(solid, moved(aside)))
    })
}
