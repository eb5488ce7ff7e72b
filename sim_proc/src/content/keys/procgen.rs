//! The keys of terrain, planets and scatters.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{CONVENTION, FRACTION, Key, ONE_OR_TWO, PAIR, VECTOR, tables, words};
use super::earth::*;
use super::{AtmosphereKey, ScatterEntityKey, WaterKey};

tables! {
    /// A `terrain` table.
    enum TerrainKey = "terrain" {
        /// The position of the first vertex, at a height of zero.
        Position = "position": VECTOR,
        /// The distance between vertices.
        Spacing = "spacing": ONE_OR_TWO,
        /// The path of a PNG, GeoTIFF, .hgt or .r16 file of heights.
        Heightmap = "heightmap": Text,
        /// How heights are packed in a colour PNG.
        Encoding = "encoding": Choice(&words(&ENCODINGS)),
        /// The columns and rows of an .r16 file that isn't square.
        Size = "size": Tuple(&Integer, 2),
        /// The height of one unit of a pixel's value.
        HeightScale = "height_scale": Number,
        /// Endless terrain from noise, in place of a height map.
        Noise = "noise": Table(NoiseKey::NAME),
        /// Areas to make flat.
        Flatten = "flatten": AnyOf(&[Array(&Table(FlattenKey::NAME)), Table(FlattenKey::NAME)]),
        /// The height of the sea over the terrain's position.
        Sea = "sea": Number,
        /// What the sea is made of.
        Water = "water": Table(WaterKey::NAME),
        /// The terrain's colours, by height and slope.
        Colors = "colors": Table(TerrainColorKey::NAME),
        /// The coefficient of friction.
        Friction = "friction": NonNegative,
        /// The axes and units of this table's numbers.
        Convention = "convention": CONVENTION,
    }

    /// A terrain's `noise` table.
    enum NoiseKey = "noise" {
        /// The seed of the noise.
        Seed = "seed": Integer,
        /// The amplitude: roughly how far the terrain rises above zero and falls below it.
        Height = "height": NonNegative,
        /// The width of the largest hills.
        Wavelength = "wavelength": NonNegative,
        /// The number of octaves, each half as wide as the one before.
        Octaves = "octaves": Integer,
    }

    /// One of a terrain's `flatten` tables.
    enum FlattenKey = "flat" {
        /// The area's centre along X and Z, from the terrain's position.
        Centre = "centre": PAIR,
        /// The area's full extents.
        Size = "size": ONE_OR_TWO,
        /// The area's height. The default is the terrain's own at the centre.
        Height = "height": Number,
        /// The width of the slope around the area.
        Blend = "blend": NonNegative,
        /// A colour that replaces the terrain's in the area.
        Color = "color": Color,
    }

    /// A terrain's `colors` table. A planet's shares its keys.
    enum TerrainColorKey = "palette" {
        /// The colour of the lowest ground.
        Low = "low": Color,
        /// The colour of ground halfway up.
        Middle = "middle": Color,
        /// The colour of the highest ground.
        High = "high": Color,
        /// The colour of cliffs.
        Steep = "steep": Color,
    }

    /// A `planet` table.
    enum PlanetKey = "planet" {
        /// The radius at a height of zero, in metres.
        Radius = "radius": NonNegative,
        /// The planet's figure, in place of a radius.
        Ellipsoid = "ellipsoid": AnyOf(&[Choice(&["wgs84"]), Table(EllipsoidKey::NAME)]),
        /// The height of the geoid above the ellipsoid, which the land and the sea are measured from.
        Geoid = "geoid": Number,
        /// Files of heights, which are placed by their own georeferencing.
        Elevation = "elevation": AnyOf(&[Text, Table(ElevationKey::NAME), Array(&AnyOf(&[Text, Table(ElevationKey::NAME)]))]),
        /// Files of colours, which are draped on the land.
        Imagery = "imagery": AnyOf(&[Text, Table(ImageryKey::NAME), Array(&AnyOf(&[Text, Table(ImageryKey::NAME)]))]),
        /// Areas to make level.
        Flatten = "flatten": AnyOf(&[Array(&Table(PlanetFlattenKey::NAME)), Table(PlanetFlattenKey::NAME)]),
        /// The distance between vertices at the finest level of detail, in metres.
        Spacing = "spacing": NonNegative,
        /// The seed of the noise.
        Seed = "seed": Integer,
        /// The large-scale noise, which makes the coasts.
        Continents = "continents": Table(NoiseLayerKey::NAME),
        /// The ridged noise on top of the continents.
        Mountains = "mountains": Table(NoiseLayerKey::NAME),
        /// The sea level, in metres.
        Sea = "sea": Number,
        /// What the sea is made of.
        Water = "water": Table(WaterKey::NAME),
        /// The latitude beyond which all is ice, in degrees.
        Ice = "ice": Number,
        /// The planet's colours.
        Colors = "colors": Table(PlanetColorKey::NAME),
        /// The planet's atmosphere.
        Atmosphere = "atmosphere": AnyOf(&[Boolean, Table(AtmosphereKey::NAME)]),
        /// The coefficient of friction.
        Friction = "friction": NonNegative,
    }

    /// A planet's `continents` or `mountains` table.
    enum NoiseLayerKey = "relief" {
        /// The height of the largest features, in metres.
        Height = "height": NonNegative,
        /// The width of the largest features, in metres.
        Wavelength = "wavelength": NonNegative,
        /// The gain: each octave's height, as a fraction of the one before.
        Roughness = "roughness": FRACTION,
    }

    /// A planet's `colors` table.
    enum PlanetColorKey = "planet_colors", shares TerrainColorKey Except [] {
        /// The colour of deserts and shores.
        Dry = "dry": Color,
        /// The colour of deep water.
        Sea = "sea": Color,
        /// The colour of water near the shore.
        Shallows = "shallows": Color,
        /// The colour of snow and ice.
        Ice = "ice": Color,
        /// Bands of colour from the south pole to the north, in place of the land's colours.
        Bands = "bands": Array(&Color),
    }

    /// A `[[scatter]]` table.
    enum ScatterKey = "scatter" {
        /// A seed that is mixed with the world's.
        Seed = "seed": Integer,
        /// The centre of the area.
        Position = "position": VECTOR,
        /// The centre's latitude and longitude on a planet, and a height above the ground.
        Geodetic = "geodetic": GEODETIC,
        /// The compass heading of the area's −Z there, in degrees.
        Heading = "heading": Number,
        /// The area's full extents.
        Area = "area": ONE_OR_TWO,
        /// The extents of a part in the middle that is left empty.
        Clearing = "clearing": ONE_OR_TWO,
        /// Whether the entities are placed on the terrain.
        OnTerrain = "on_terrain": Boolean,
        /// Entities per square metre.
        Density = "density": NonNegative,
        /// A grid of plots in blocks, in place of a density.
        Grid = "grid": Table(GridKey::NAME),
        /// The kinds of entity to choose among.
        Entity = "entity": AnyOf(&[Array(&Table(ScatterEntityKey::NAME)), Table(ScatterEntityKey::NAME)]),
        /// The space that the scatter fills.
        Space = "space": Text,
    }

    /// A scatter's `grid` table.
    enum GridKey = "grid" {
        /// The width of a plot.
        Spacing = "spacing": ONE_OR_TWO,
        /// The number of plots between streets.
        Block = "block": ONE_OR_TWO,
        /// The width of a street.
        Street = "street": ONE_OR_TWO,
        /// The fraction of its plot over which an entity's position varies.
        Jitter = "jitter": FRACTION,
    }
}
