//! The snapshot of the world from which the loader decides what to prefetch. It shares the world's pages, so its cost
//! is proportional to what is near the observers and views, and reading it takes no lock that a tick holds for long.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::cell_status::CellStatusQuery;
use super::observer_prediction::PredictedPath;
use super::ungenerated_cells::pristine_cells_in;
use crate::content::{Extent, Landscape, TerrainSurface, TerrainTile};
use crate::limits::{MAX_FORESEEN_CELLS, MAX_FORESEEN_TILES};
use crate::state::{CellRange, FrozenChunk, Halt, IndexPage, LandCollider, LoadMode, ProcGen, ResidencyTracker};
use crate::world::World;

/// The metres from an observer within which the colliders of tilesets are prefetched.
const TILESET_REACH: f64 = 200.0;

pub(super) struct PrefetchSnapshot {
    pub residency: Arc<ResidencyTracker>,
    /// The generators of each space that has any.
    pub procgen: BTreeMap<SpaceId, Arc<ProcGen>>,
    pub tick: u64,
    /// The bytes that frozen cells may take.
    pub frozen_budget: u64,
    pub paths: Vec<PredictedPath>,
    pub cell_status: CellStatusQuery,
    cell_size: CellSize,
    /// The pages along each path.
    pages: Vec<Vec<Arc<IndexPage>>>,
}

/// A frozen chunk, generated cell or terrain tile that isn't in memory and will soon be needed.
pub(super) enum LoadRequest {
    Frozen(Arc<FrozenChunk>),
    Generated(SpaceId, Cell),
    Tile(SpaceId, TerrainTile),
    /// A content of one of a space's tilesets.
    Tileset(SpaceId, usize, u32),
}

/// Identifies a request, so that crossing paths don't duplicate it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum LoadRequestKey {
    Frozen(*const FrozenChunk),
    Generated(SpaceId, Cell),
    Tile(SpaceId, i64, i64),
    Tileset(SpaceId, usize, u32),
}

impl PrefetchSnapshot {
    pub fn of(world: &World, paths: Vec<PredictedPath>, cell_status: CellStatusQuery, frozen_budget: u64) -> Self {
        Self {
            residency: world.frozen.residency.clone(),
            procgen: world.frozen.all_procgen().map(|procgen| (procgen.space, procgen.clone())).collect(),
            tick: world.tick_count(),
            frozen_budget,
            cell_status,
            cell_size: world.settings().cell_size,
            pages: paths
                .iter()
                .map(|path| world.frozen.pages_in(path.space, path.extent()).cloned().collect())
                .collect(),
            paths,
        }
    }

    /// Returns what to load, each with the seconds until it is needed, soonest first.
    pub fn requests(&self) -> Vec<(f64, LoadRequest)> {
        let mut requests = BTreeMap::<LoadRequestKey, (f64, LoadRequest)>::new();
        for (path, pages) in self.paths.iter().zip(&self.pages) {
            let land = self.land(path.space).filter(|_| path.needs_colliders());
            let tiles = land.into_iter().flat_map(|land| tiles_along(path, land));
            for (extent, request) in self.cells_along(path, pages).chain(tiles).chain(self.contents_along(path)) {
                let Some(seconds) = path.seconds_until(extent) else { continue };
                let (soonest, _) = requests.entry(request.key()).or_insert((seconds, request));
                *soonest = soonest.min(seconds);
            }
        }
        let mut requests: Vec<_> = requests.into_values().collect();
        requests.sort_by(|a, b| a.0.total_cmp(&b.0));
        requests
    }

    fn cells_along(
        &self,
        path: &PredictedPath,
        pages: &[Arc<IndexPage>],
    ) -> impl Iterator<Item = (Extent, LoadRequest)> {
        let frozen_chunks =
            pages.iter().flat_map(|page| page.chunks()).filter(|frozen_chunk| !frozen_chunk.is_resident());
        let frozen_chunks =
            frozen_chunks.map(|frozen_chunk| (frozen_chunk.summary.cells, LoadRequest::Frozen(frozen_chunk.clone())));
        let generated = self.procgen.get(&path.space).into_iter().flat_map(move |procgen| {
            pristine_cells_in(path.extent(), procgen, pages)
                .into_iter()
                .filter(|&cell| procgen.cells.resident(cell).is_none())
        });
        let generated =
            generated.map(|cell| (CellRange::cell(path.space, cell), LoadRequest::Generated(path.space, cell)));
        frozen_chunks.chain(generated).map(|(range, request)| (range.extent(self.cell_size), request))
    }

    /// Returns the solid contents of tilesets that `path` may soon touch, leaving out those in memory.
    fn contents_along(&self, path: &PredictedPath) -> impl Iterator<Item = (Extent, LoadRequest)> {
        let area = path.extent().intersection(Extent::around(path.position, TILESET_REACH));
        let tilesets =
            self.procgen.get(&path.space).filter(|_| path.needs_colliders()).into_iter().flat_map(|it| &it.tilesets);
        tilesets.enumerate().flat_map(move |(index, tileset)| {
            let near = tileset.tree.solid_contents(move |extent| extent.overlaps(area)).take(MAX_FORESEEN_TILES);
            let absent = near.filter(|&content| tileset.contents.resident(content).is_none());
            absent.map(move |content| {
                (tileset.tree.content_extent(content), LoadRequest::Tileset(path.space, index, content))
            })
        })
    }

    fn land(&self, space: SpaceId) -> Option<&LandCollider> {
        self.procgen.get(&space)?.land.as_ref()
    }

    /// Returns an estimate of the memory that a request will take.
    pub fn bytes(&self, request: &LoadRequest) -> u64 {
        match request {
            LoadRequest::Frozen(frozen_chunk) => frozen_chunk.summary.bytes,
            LoadRequest::Generated(space, _) => self.procgen[space].cells.max_bytes(),
            LoadRequest::Tile(space, _) => self.land(*space).map_or(0, |land| land.tiles.max_bytes()),
            LoadRequest::Tileset(space, index, _) => self.procgen[space].tilesets[*index].contents.max_bytes(),
        }
    }

    pub fn load(&self, request: LoadRequest) -> Result<(), Halt> {
        match request {
            LoadRequest::Frozen(frozen_chunk) => _ = frozen_chunk.get(LoadMode::Prefetch)?,
            LoadRequest::Generated(space, cell) => _ = self.procgen[&space].fill(cell, LoadMode::Prefetch),
            LoadRequest::Tile(space, tile) => _ = self.land(space).map(|land| land.solid(tile, LoadMode::Prefetch)),
            LoadRequest::Tileset(space, index, content) => {
                _ = self.procgen[&space].tilesets[index].content(content, LoadMode::Prefetch)
            }
        }
        Ok(())
    }
}

impl LoadRequest {
    fn key(&self) -> LoadRequestKey {
        match self {
            Self::Frozen(frozen_chunk) => LoadRequestKey::Frozen(Arc::as_ptr(frozen_chunk)),
            Self::Generated(space, cell) => LoadRequestKey::Generated(*space, *cell),
            Self::Tile(space, tile) => LoadRequestKey::Tile(*space, tile.x, tile.z),
            Self::Tileset(space, index, content) => LoadRequestKey::Tileset(*space, *index, *content),
        }
    }
}

/// Returns the first terrain tiles that `path` reaches, leaving out those in memory.
fn tiles_along(path: &PredictedPath, land: &LandCollider) -> Vec<(Extent, LoadRequest)> {
    let tiles: Vec<_> = match &land.shape {
        Landscape::Flat(ground) => flat_tiles_along(path, ground),
        // A planet's tiles take longer to build, so only those that the next few ticks may touch are prefetched.
        Landscape::Round(planet) => planet
            .tiles_in(Extent::around(path.position, 3.0 * planet.tile_width(0)))
            .take(MAX_FORESEEN_TILES)
            .collect(),
    };
    let absent = tiles.into_iter().filter(|tile| land.tiles.resident([tile.x, tile.z]).is_none());
    absent.filter_map(|tile| Some((land.shape.tile_extent(tile)?, LoadRequest::Tile(path.space, tile)))).collect()
}

/// Chooses tiles by their footprints, since bounding each tile's heights would be slow.
fn flat_tiles_along(path: &PredictedPath, ground: &TerrainSurface) -> Vec<TerrainTile> {
    let terrain = ground.terrain();
    let side = terrain.spacing * TerrainTile::QUADS as f64;
    let reach = side.min_element() * (MAX_FORESEEN_CELLS as f64).sqrt() / 2.0;
    let (whole, near) = (path.extent(), Extent::around(path.position, reach));
    let area = Extent { min: whole.min.max(near.min), max: whole.max.min(near.max) };
    let Some(heights) = ground.extent_under(area) else { return Vec::new() };

    let needed = |tile: TerrainTile| {
        let start = terrain.position.xz() + DVec2::new(tile.x as f64, tile.z as f64) * side;
        let at = |place: DVec2, height| DVec3::new(place.x, height, place.y);
        let column = Extent { min: at(start, heights.min.y), max: at(start + side, heights.max.y) };
        Some((path.seconds_until(column)?, column.distance(path.position), tile))
    };
    let mut tiles: Vec<_> = ground.tiles(0, area).filter_map(needed).collect();
    tiles.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    tiles.into_iter().take(MAX_FORESEEN_TILES).map(|(.., tile)| tile).collect()
}
