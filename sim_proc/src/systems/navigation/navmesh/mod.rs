//! The navmesh's tiles: their grid, their geometry, baking them, and their cache.

mod bake;
mod cache;
mod grid;
mod partition;
mod tile;
mod tile_geometry;
mod voxels;

pub(crate) use cache::TileCache;
pub(super) use grid::{Grid, TileIndex};
pub(super) use tile::{EdgeNeighbour, Side, Tile};
pub(super) use tile_geometry::TileGeometry;
