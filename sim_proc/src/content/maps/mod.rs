//! Elevation and imagery: reading the files that they are published in, and sampling them on a planet.

mod elevation;
mod file;
mod georeference;
mod geotiff;
mod geotiff_keys;
mod imagery;
mod layer;
mod pictures;
mod projection;
mod pyramid;
mod raster;
mod raw_grids;

pub(super) use self::elevation::Elevation;
pub(super) use self::file::{MapOptions, open_heights, open_imagery};
pub(super) use self::imagery::Imagery;
pub(super) use self::layer::MapLayer;
pub(super) use self::pictures::HeightEncoding;
pub(super) use self::projection::MapPlacement;
pub(super) use self::pyramid::MapKind;
pub(super) use self::raster::Raster;
