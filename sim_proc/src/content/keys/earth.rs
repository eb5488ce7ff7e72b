//! The keys that bring real places into a scene: ellipsoids, maps and tilesets.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{Key, ONE_OR_TWO, PAIR, VECTOR, ValueType, tables, words};
use crate::content::maps::HeightEncoding;

pub(in crate::content) const ENCODINGS: [(&str, HeightEncoding); 2] =
    [("terrarium", HeightEncoding::Terrarium), ("mapbox", HeightEncoding::Mapbox)];
/// A latitude and a longitude, with or without a height.
pub(super) const GEODETIC: ValueType = AnyOf(&[VECTOR, PAIR]);

tables! {
    /// A planet's `ellipsoid` table.
    enum EllipsoidKey = "ellipsoid", requires [Radius] {
        /// The equatorial radius, in metres.
        Radius = "radius": NonNegative,
        /// The fraction by which the polar radius is shorter.
        Flattening = "flattening": NonNegative,
        /// The polar radius, in place of a flattening.
        PolarRadius = "polar_radius": NonNegative,
    }

    /// One of a planet's `imagery` files.
    enum ImageryKey = "imagery", requires [File] {
        /// The file's path.
        File = "file": Text,
        /// The degrees of its west, south, east and north edges, in place of its own georeferencing.
        Bounds = "bounds": Tuple(&Number, 4),
        /// The zoom level, column and row of the web map's tile that it is, in place of bounds.
        Tile = "tile": Tuple(&Integer, 3),
    }

    /// One of a planet's `elevation` files.
    enum ElevationKey = "elevation", shares ImageryKey Except [] {
        /// How heights are packed in a colour PNG.
        Encoding = "encoding": Choice(&words(&ENCODINGS)),
        /// The columns and rows of an .r16 file that isn't square.
        Size = "size": Tuple(&Integer, 2),
        /// The metres in one unit of a pixel's value.
        HeightScale = "height_scale": NonNegative,
    }

    /// One of a planet's `flatten` tables.
    enum PlanetFlattenKey = "planet_flat" {
        /// The latitude and longitude of the area's centre, and perhaps its height.
        Geodetic = "geodetic": GEODETIC,
        /// The compass heading of the area's second side, in degrees.
        Heading = "heading": Number,
        /// A point above or below the area's centre, in place of a geodetic place.
        Position = "position": VECTOR,
        /// The area's full extents.
        Size = "size": ONE_OR_TWO,
        /// The area's height. The default is the land's own at the centre.
        Height = "height": Number,
        /// The width of the slope around the area.
        Blend = "blend": NonNegative,
        /// A colour that replaces the land's in the area.
        Color = "color": Color,
    }

    /// A `[[tileset]]` table.
    enum TilesetKey = "tileset", requires [File] {
        /// The path of a 3D Tiles tileset.json.
        File = "file": Text,
        /// The space that the tileset lies in.
        Space = "space": Text,
        /// The position of the tileset's origin.
        Position = "position": VECTOR,
        /// The latitude, longitude and height of the origin of a tileset that has no place on the globe.
        Geodetic = "geodetic": GEODETIC,
        /// The compass heading of the tileset's +Y there, in degrees.
        Heading = "heading": Number,
        /// A factor for the tiles' geometric errors. Less than 1 loads less detail.
        ErrorScale = "error_scale": NonNegative,
        /// The coefficient of friction.
        Friction = "friction": NonNegative,
    }
}
