//! What the loader is told of the world. It shares the world's pages, so making one costs what is near
//! the observers and views, and reading one takes no lock that a tick holds for long.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::prediction::Path;
use super::survey::Survey;
use crate::content::{Extent, Ground, Landscape, Tile};
use crate::limits::{MAX_FORESEEN_CELLS, MAX_FORESEEN_TILES};
use crate::world::{Depot, Halt, Land, Need, Page, Parcel, Sources, Span, World};

pub(super) struct Outlook {
    pub depot: Arc<Depot>,
    /// Of each space that has any.
    pub sources: BTreeMap<SpaceId, Arc<Sources>>,
    pub tick: u64,
    /// The bytes that frozen cells may take.
    pub allowance: u64,
    pub paths: Vec<Path>,
    pub survey: Survey,
    cell_size: CellSize,
    /// The pages along each path.
    pages: Vec<Vec<Arc<Page>>>,
}

/// Something that is not in memory, and will soon be needed.
pub(super) enum Want {
    Parcel(Arc<Parcel>),
    Pristine(SpaceId, Cell),
    Tile(SpaceId, Tile),
}

/// Tells wants apart, since paths may cross.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Parcel(*const Parcel),
    Pristine(SpaceId, Cell),
    Tile(SpaceId, i64, i64),
}

impl Outlook {
    pub fn of(world: &World, paths: Vec<Path>, survey: Survey, allowance: u64) -> Self {
        Self {
            depot: world.frozen.depot.clone(),
            sources: world.frozen.all_sources().map(|sources| (sources.space, sources.clone())).collect(),
            tick: world.tick_count(),
            allowance,
            survey,
            cell_size: world.settings().cell_size,
            pages: paths
                .iter()
                .map(|path| world.frozen.pages_in(path.space, path.extent()).cloned().collect())
                .collect(),
            paths,
        }
    }

    /// Each with the seconds until it is needed, soonest first.
    pub fn wants(&self) -> Vec<(f64, Want)> {
        let mut wants = BTreeMap::<Key, (f64, Want)>::new();
        for (path, pages) in self.paths.iter().zip(&self.pages) {
            let land = self.land(path.space).filter(|_| path.is_observers());
            let tiles = land.into_iter().flat_map(|land| tiles_along(path, land));
            for (extent, want) in self.cells_along(path, pages).chain(tiles) {
                let Some(seconds) = path.seconds_until(extent) else { continue };
                let (soonest, _) = wants.entry(want.key()).or_insert((seconds, want));
                *soonest = soonest.min(seconds);
            }
        }
        let mut wants: Vec<_> = wants.into_values().collect();
        wants.sort_by(|a, b| a.0.total_cmp(&b.0));
        wants
    }

    fn cells_along(&self, path: &Path, pages: &[Arc<Page>]) -> impl Iterator<Item = (Extent, Want)> {
        let parcels = pages.iter().flat_map(|page| page.parcels()).filter(|parcel| !parcel.is_resident());
        let parcels = parcels.map(|parcel| (parcel.label.span, Want::Parcel(parcel.clone())));
        let pristine = self.sources.get(&path.space).into_iter().flat_map(move |sources| {
            pristine_in(path.extent(), sources, pages)
                .into_iter()
                .filter(|&cell| sources.cells.resident(cell).is_none())
        });
        let pristine = pristine.map(|cell| (Span::cell(path.space, cell), Want::Pristine(path.space, cell)));
        parcels.chain(pristine).map(|(span, want)| (span.extent(self.cell_size), want))
    }

    fn land(&self, space: SpaceId) -> Option<&Land> {
        self.sources.get(&space)?.land.as_ref()
    }

    /// About what it will take in memory.
    pub fn bytes(&self, want: &Want) -> u64 {
        match want {
            Want::Parcel(parcel) => parcel.label.bytes,
            Want::Pristine(space, _) => self.sources[space].cells.heaviest(),
            Want::Tile(space, _) => self.land(*space).map_or(0, |land| land.tiles.heaviest()),
        }
    }

    pub fn load(&self, want: Want) -> Result<(), Halt> {
        match want {
            Want::Parcel(parcel) => _ = parcel.get(Need::Ahead)?,
            Want::Pristine(space, cell) => _ = self.sources[&space].fill(cell, Need::Ahead),
            Want::Tile(space, tile) => _ = self.land(space).map(|land| land.solid(tile, Need::Ahead)),
        }
        Ok(())
    }
}

impl Want {
    fn key(&self) -> Key {
        match self {
            Self::Parcel(parcel) => Key::Parcel(Arc::as_ptr(parcel)),
            Self::Pristine(space, cell) => Key::Pristine(*space, *cell),
            Self::Tile(space, tile) => Key::Tile(*space, tile.x, tile.z),
        }
    }
}

/// The pristine cells in `area` that may hold anything, given its `pages`.
pub(super) fn pristine_in(area: Extent, sources: &Sources, pages: &[Arc<Page>]) -> BTreeSet<Cell> {
    let mut cells = sources.cells_in(area, MAX_FORESEEN_CELLS);
    pages.iter().flat_map(|page| page.taken()).for_each(|cell| _ = cells.remove(&cell));
    cells
}

/// The tiles that aren't in memory, of those that `path` comes to first.
fn tiles_along(path: &Path, land: &Land) -> Vec<(Extent, Want)> {
    let tiles: Vec<_> = match &land.shape {
        Landscape::Flat(ground) => flat_tiles_along(path, ground),
        // A planet's take longer to make, so only those that the next few ticks may touch are.
        Landscape::Round(globe) => {
            globe.tiles_in(Extent::around(path.position, 3.0 * globe.tile_width(0))).take(MAX_FORESEEN_TILES).collect()
        }
    };
    let absent = tiles.into_iter().filter(|tile| land.tiles.resident([tile.x, tile.z]).is_none());
    absent.filter_map(|tile| Some((land.shape.tile_extent(tile)?, Want::Tile(path.space, tile)))).collect()
}

/// Bounding a tile's heights takes time, so they are chosen by their footprints.
fn flat_tiles_along(path: &Path, ground: &Ground) -> Vec<Tile> {
    let terrain = ground.terrain();
    let side = terrain.spacing * Tile::QUADS as f64;
    let reach = side.min_element() * (MAX_FORESEEN_CELLS as f64).sqrt() / 2.0;
    let (whole, near) = (path.extent(), Extent::around(path.position, reach));
    let area = Extent { min: whole.min.max(near.min), max: whole.max.min(near.max) };
    let Some(heights) = ground.extent_under(area) else { return Vec::new() };

    let needed = |tile: Tile| {
        let start = terrain.position.xz() + DVec2::new(tile.x as f64, tile.z as f64) * side;
        let at = |place: DVec2, height| DVec3::new(place.x, height, place.y);
        let column = Extent { min: at(start, heights.min.y), max: at(start + side, heights.max.y) };
        Some((path.seconds_until(column)?, column.distance(path.position), tile))
    };
    let mut tiles: Vec<_> = ground.tiles(0, area).filter_map(needed).collect();
    tiles.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    tiles.into_iter().take(MAX_FORESEEN_TILES).map(|(.., tile)| tile).collect()
}
