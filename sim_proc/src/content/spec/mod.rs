//! Plain descriptions of entities, joints, spaces, terrain and world settings, with their validation.

mod air;
mod atmosphere;
mod blueprint;
mod builders;
mod clip;
mod craft;
mod date;
mod entity_validation;
mod equipment;
mod equipment_validation;
mod joint;
mod layer_mask;
mod oblateness;
mod orbital_elements;
mod planet;
mod shape_bounds;
mod space;
mod spawn;
mod standard_atmosphere;
mod terrain;
mod two_line_elements;
mod vehicle_controls;
mod water;
mod world_settings;

pub use self::air::{AirLevel, AirModel, AirSample};
pub use self::atmosphere::Air;
pub use self::blueprint::{Blueprint, Body, Collider, Gait, Light, LightKind, Part, Shape, Surface};
pub use self::clip::Clip;
pub use self::craft::Craft;
pub(crate) use self::date::{EARTH_SPIN, format_date, sidereal_turn, sun_direction};
pub use self::equipment::{
    Decoupler, DockingPort, Equipment, Medium, Parachute, ReactionWheel, Seat, SeatMode, Tank, Thruster, Wheel, Wing,
};
pub(crate) use self::joint::JointSpec;
pub use self::joint::{Joint, Motor};
pub use self::layer_mask::LayerMask;
pub(crate) use self::oblateness::Oblateness;
pub(super) use self::oblateness::{EARTH_GM, EARTH_J2};
pub use self::orbital_elements::Elements;
pub(super) use self::planet::PlanetFlat;
pub use self::planet::{NoiseLayer, Planet, PlanetColors};
pub(super) use self::shape_bounds::shape_extent;
pub(crate) use self::space::primary_among;
pub use self::space::{Movement, ROOT_SPACE, SpaceRef, SpaceSpec};
pub use self::spawn::Spawn;
pub(crate) use self::spawn::require_planet;
pub(super) use self::standard_atmosphere::GAS_CONSTANT;
pub(crate) use self::standard_atmosphere::STANDARD_GRAVITY;
pub use self::terrain::Terrain;
pub(super) use self::terrain::{FlatArea, HeightMap, HeightSource, TerrainNoise, TerrainPalette};
pub use self::two_line_elements::TwoLineElements;
pub use self::vehicle_controls::{Hold, VehicleControls};
pub use self::water::Water;
pub use self::world_settings::{Settings, Sun};
