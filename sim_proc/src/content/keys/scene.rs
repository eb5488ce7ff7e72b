//! The keys of a scene file's top level, and of its `[world]` and `[camera]` tables.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{CONVENTION, FRACTION, Key, VECTOR, tables};
use super::earth::{GEODETIC, TilesetKey};
use super::{
    JointKey, LevelKey, PlacementKey, PlanetKey, PlayerKey, ScatterKey, SceneSpaceKey, TemplateKey, TerrainKey,
};

const CELL_SIZES: &[u32] = &[1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536];

tables! {
    /// The top level of a scene file.
    enum SceneKey = "scene" {
        /// The version of the scene format.
        Format = "format": IntegerChoice(&[1]),
        /// The axes and units of the file's numbers.
        Convention = "convention": CONVENTION,
        /// Gravity, tick rate, sky and other settings of the whole world.
        World = "world": Table(WorldKey::NAME),
        /// Where a renderer's camera starts.
        Camera = "camera": Table(CameraKey::NAME),
        /// The entities that the world starts with.
        Entity = "entity": Array(&Table(PlacementKey::NAME)),
        /// Joints between named entities.
        Joint = "joint": Array(&Table(JointKey::NAME)),
        /// Named entity templates (prefabs), for entities, games and commands to start from.
        Template = "template": Map(&Table(TemplateKey::NAME)),
        /// The entity that each player gets on joining.
        Player = "player": Table(PlayerKey::NAME),
        /// Height-field terrain in the root space.
        Terrain = "terrain": Table(TerrainKey::NAME),
        /// Spherical terrain around the root space's origin.
        Planet = "planet": Table(PlanetKey::NAME),
        /// Entities that are placed procedurally from a seed.
        Scatter = "scatter": Array(&Table(ScatterKey::NAME)),
        /// 3D Tiles tilesets.
        Tileset = "tileset": AnyOf(&[Array(&Table(TilesetKey::NAME)), Table(TilesetKey::NAME)]),
        /// Nested frames of reference, such as planets and ship interiors.
        Space = "space": Array(&Table(SceneSpaceKey::NAME)),
        /// Indoor levels: rooms that are joined by portals.
        Level = "level": AnyOf(&[Array(&Table(LevelKey::NAME)), Table(LevelKey::NAME)]),
    }

    /// The `[world]` table.
    enum WorldKey = "world" {
        /// Uniform gravity in the root space, in m/s².
        Gravity = "gravity": VECTOR,
        /// Ticks per simulated second.
        TickRate = "tick_rate": Between(1, 10_000),
        /// The width of a cell, in metres.
        CellSize = "cell_size": IntegerChoice(CELL_SIZES),
        /// Cells within this many metres of an observer are simulated, and the rest freeze.
        LiveRadius = "live_radius": NonNegative,
        /// The gravitational parameter of a mass at the origin, in m³/s².
        Gm = "gm": NonNegative,
        /// The oblateness of that mass about +Y.
        J2 = "j2": Number,
        /// The reference radius of the oblateness. The default is the planet's.
        J2Radius = "j2_radius": NonNegative,
        /// The date and time at the start, which turns the Earth and places the Sun.
        Date = "date": Text,
        /// The air that bodies feel: the Earth's, or a table.
        Air = "air": super::fluid::AIR,
        /// Time warp: the seconds that spaces move for in one simulated second.
        Warp = "warp": NonNegative,
        /// A directional light over the whole world.
        Sun = "sun": AnyOf(&[Boolean, Table(SunKey::NAME)]),
        /// The atmosphere over a flat world.
        Atmosphere = "atmosphere": AnyOf(&[Boolean, Table(AtmosphereKey::NAME)]),
        /// Whether there are stars, or their brightness.
        Stars = "stars": AnyOf(&[Boolean, NonNegative]),
        /// Ambient light as three colours, in place of an atmosphere.
        Environment = "environment": Table(EnvironmentKey::NAME),
    }

    /// The `sun` table of `[world]`.
    enum SunKey = "sun" {
        /// The direction in which the light travels.
        Direction = "direction": VECTOR,
        /// The light's colour.
        Color = "color": Color,
        /// A factor for the light's colour.
        Intensity = "intensity": NonNegative,
    }

    /// The `environment` table of `[world]`.
    enum EnvironmentKey = "environment" {
        /// The light from straight above.
        Sky = "sky": Color,
        /// The light from the horizon.
        Horizon = "horizon": Color,
        /// The light from straight below.
        Ground = "ground": Color,
    }

    /// The `atmosphere` table of `[world]` or of a planet.
    enum AtmosphereKey = "atmosphere" {
        /// Where the air is densest: a Y coordinate, or a height on a planet.
        Level = "level": Number,
        /// Rayleigh scattering by clear air, as a multiple of the Earth's.
        Density = "density": NonNegative,
        /// The hue of the day sky.
        Color = "color": Color,
        /// The amount of haze, as a multiple of a clear day's.
        Haze = "haze": NonNegative,
        /// The scale height: metres over which the air thins by a factor of e.
        Height = "height": NonNegative,
        /// The colour of the ground beyond all that is drawn.
        Ground = "ground": Color,
        /// The fraction of the sky that clouds cover.
        Clouds = "clouds": FRACTION,
    }

    /// The `[camera]` table.
    enum CameraKey = "camera" {
        /// Where the camera starts. By default it frames the scene.
        Position = "position": VECTOR,
        /// A latitude, longitude and height on a planet, in place of a position.
        Geodetic = "geodetic": GEODETIC,
        /// The compass heading there, in degrees.
        Heading = "heading": Number,
        /// A point to aim at, in place of a yaw and pitch.
        LookAt = "look_at": VECTOR,
        /// The camera's heading. Positive turns right.
        Yaw = "yaw": Number,
        /// The camera's elevation. Positive looks up.
        Pitch = "pitch": Number,
        /// The vertical field of view, in degrees.
        Fov = "fov": Between(0, 180),
        /// The distance to the point of interest, which sets the scale that the camera flies at.
        Focus = "focus": NonNegative,
        /// The name of an entity to move with.
        Follow = "follow": Text,
        /// The camera's position in the model space of the entity that it follows.
        Eye = "eye": VECTOR,
        /// The point to aim at, in the model space of the entity that it follows.
        Target = "target": VECTOR,
        /// The up direction, in the model space of the entity that it follows.
        Up = "up": VECTOR,
        /// The room that the camera starts in.
        Room = "room": Text,
        /// The space that the camera starts in.
        Space = "space": Text,
        /// The axes and units of this table's numbers.
        Convention = "convention": CONVENTION,
    }
}
