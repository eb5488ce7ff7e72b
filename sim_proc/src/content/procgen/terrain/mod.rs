//! Flat height-field terrain: its heights, colliders and tile models.
//!
//! All three come from one grid of heights, whose vertex (0, 0) is at the terrain's position. So terrain has the same
//! shape wherever it is placed, and collision never depends on the level of detail that is drawn.

mod collider;
mod height_map;
mod noise;
mod surface;
mod tile;
mod tile_model;

pub(crate) use self::collider::TileCollider;
pub use self::surface::TerrainSurface;
pub use self::tile::TerrainTile;
pub(super) use self::tile_model::TileModel;
