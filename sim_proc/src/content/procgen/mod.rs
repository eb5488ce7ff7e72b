//! Content that is generated on demand from a short description: terrain, planets and scattered entities.

mod planet;
mod scatter;
mod terrain;
mod tile_quadtree;

pub use self::planet::PlanetSurface;
pub(super) use self::planet::{Chart, cells_where, tilt_to};
pub(super) use self::scatter::{PlotAxis, ScatterBuilder, ScatterKind, Variation};
pub use self::scatter::{Scatter, ScatteredEntity};
pub(crate) use self::terrain::TileCollider;
pub use self::terrain::{TerrainSurface, TerrainTile};
pub use self::tile_quadtree::Landscape;
