//! Spherical terrain: a planet's heights, colliders and tile models.

mod chart;
mod colors;
mod draping;
mod placing;
mod relief;
mod detail_texture;
mod heights;
mod surface;
mod tile_model;

pub use self::surface::PlanetSurface;
pub(in crate::content) use self::chart::Chart;
pub(in crate::content) use self::placing::{cells_where, tilt_to};
