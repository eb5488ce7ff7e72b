//! What a world is made from: scenes, models and descriptions of entities.

// Each folder uses only those before it in this list:
//
// error    validation errors, range checks, and errors in files
// math     bounding boxes, mass properties, noise and random numbers
// spec     plain descriptions of entities, joints, spaces, terrain and settings, with their validation
// assets   the blob library, meshes, glTF import and HLOD proxies
// maps     files of elevation and imagery
// tiles3d  3D Tiles
// procgen  terrain, planets and scatters, worked out from their descriptions
// level    indoor levels: rooms, sectors and portals
// scene    a whole scene, with the checks that span its tables
// keys     the keys of scene files, and their JSON Schema
// parse    from TOML and JSON to all of the above
//
// Saves store many of these types by field name, and state hashes follow their field order. A stored field or variant
// that isn't public API pins its stored name with `#[serde(rename)]`, so its Rust name is free to change.

mod assets;
mod error;
mod keys;
mod level;
mod maps;
mod math;
mod parse;
mod procgen;
mod scene;
mod spec;
mod tiles3d;

pub use error::{Invalid, SceneError};
pub use level::Sector;
pub use math::{Extent, MassProperties};
pub use scene::Scene;
pub use spec::{
    Air, AirLevel, AirModel, AirSample, Blueprint, Body, Clip, Collider, Craft, Decoupler, DockingPort, Elements,
    Equipment, Gait, Hold, Joint, LayerMask, Light, LightKind, Medium, Motor, Movement, NoiseLayer, Parachute, Part,
    Planet, PlanetColors, ROOT_SPACE, ReactionWheel, Seat, SeatMode, Settings, Shape, SpaceRef, SpaceSpec, Spawn, Sun,
    Surface, Tank, Thruster, TwoLineElements, VehicleControls, Water, Wheel, Wing,
};

pub(crate) use assets::{Appearance, ClipSet, TileMesh, model_lights};
pub(crate) use error::{is_default, validate_geodetic};
pub(crate) use internals::*;
pub(crate) use level::{CollisionFilter, Flips, Level, Levels, RoomLayers};
pub(crate) use math::random;
pub(crate) use procgen::TileCollider;
pub(crate) use scene::EntityPlacement;
pub(crate) use spec::{
    EARTH_SPIN, JointSpec, Oblateness, STANDARD_GRAVITY, format_date, primary_among, require_planet, sidereal_turn,
    sun_direction,
};
pub(crate) use tiles3d::{ContentInstance, TileTree, Tileset};

/// This folder's part of [`crate::internals`].
pub(crate) mod internals {
    pub use super::assets::{
        Library, ProxyMerger, ProxyPiece, appearance, import_model, import_model_bytes, model_triangles,
    };
    pub use super::parse::check;
    pub use super::procgen::{Landscape, PlanetSurface, Scatter, ScatteredEntity, TerrainSurface, TerrainTile};
    pub use super::scene::SceneCamera;
    pub use super::spec::Terrain;
}
