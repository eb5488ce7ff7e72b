//! Plain descriptions of entities, joints, spaces, terrain and world settings, with their validation.

mod atmosphere;
mod blueprint;
mod builders;
mod clip;
mod entity_validation;
mod joint;
mod layer_mask;
mod orbital_elements;
mod planet;
mod shape_bounds;
mod space;
mod spawn;
mod terrain;
mod vehicle;
mod world_settings;

pub use self::atmosphere::Air;
pub use self::blueprint::{Blueprint, Body, Collider, Gait, Light, LightKind, Part, Shape, Surface};
pub use self::clip::Clip;
pub(crate) use self::joint::JointSpec;
pub use self::joint::{Joint, Motor};
pub use self::layer_mask::LayerMask;
pub use self::orbital_elements::Elements;
pub use self::planet::{NoiseLayer, Planet, PlanetColors};
pub(super) use self::shape_bounds::shape_extent;
pub(crate) use self::space::primary_among;
pub use self::space::{Movement, ROOT_SPACE, SpaceRef, SpaceSpec};
pub use self::spawn::Spawn;
pub use self::terrain::Terrain;
pub(super) use self::terrain::{FlatArea, HeightMap, HeightSource, TerrainNoise, TerrainPalette};
pub use self::vehicle::Craft;
pub use self::world_settings::{Settings, Sun};
