//! Spherical terrain: a planet's heights, colliders and tile models.

mod chart;
mod colors;
mod detail_texture;
mod draping;
mod heights;
mod placing;
mod relief;
mod surface;
mod tile_model;

pub(in crate::content) use self::chart::Chart;
pub(in crate::content) use self::placing::{cells_where, tilt_to};
pub use self::surface::PlanetSurface;
