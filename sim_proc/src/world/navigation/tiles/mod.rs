//! The tiles of the navigation mesh: where they lie, what they are made from, and who makes them.

mod bake;
mod cache;
mod grid;
mod partition;
mod survey;
mod tile;
mod voxels;

pub(in crate::world) use cache::Tiles;
pub(super) use grid::{Grid, Place};
pub(super) use survey::Survey;
pub(super) use tile::{Beyond, Side, Tile};
