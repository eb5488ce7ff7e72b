//! Spherical terrain: a planet's heights, colliders and tile models.

mod colors;
mod detail_texture;
mod heights;
mod surface;
mod tile_model;

pub use self::surface::PlanetSurface;
pub(crate) use self::surface::TileMesh;
