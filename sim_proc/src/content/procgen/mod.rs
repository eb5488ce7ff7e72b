//! Content that is generated on demand from a short description: terrain, planets and scattered entities.

mod landscape;
mod planet;
mod scatter;
mod terrain;

pub(crate) use self::landscape::Landscape;
pub use self::planet::PlanetSurface;
pub(crate) use self::planet::TileMesh;
pub(super) use self::scatter::{PlotAxis, ScatterBuilder, ScatterKind, Variation};
pub use self::scatter::{Scatter, ScatteredEntity};
pub(crate) use self::terrain::TileCollider;
pub use self::terrain::{TerrainSurface, TerrainTile};
