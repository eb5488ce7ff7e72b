//! What a world is made from: scenes, models and descriptions of entities.

mod air;
mod blueprint;
mod builders;
mod clip;
mod color;
mod craft;
mod detail;
mod geometry;
mod gltf;
mod invalid;
mod joint;
mod landscape;
mod layers;
mod level;
mod library;
mod mass;
mod planet;
pub(crate) mod random;
mod rules;
mod scatter;
mod scene;
mod source;
mod space;
mod spawn;
mod terrain;

pub use air::Air;
pub use blueprint::{Blueprint, Body, Collider, Gait, Light, LightKind, Part, Shape, Surface};
pub use clip::Clip;
pub use craft::Craft;
pub use geometry::Extent;
pub use invalid::Invalid;
pub use joint::{Joint, Motor};
pub use layers::LayerMask;
pub use level::Sector;
pub use mass::MassProperties;
pub use scene::{Scene, Settings, Sun};
pub use source::SceneError;
pub use space::{Elements, Movement, ROOT_SPACE, SpaceRef, SpaceSpec};
pub use spawn::Spawn;

pub(crate) use clip::Repertoire;
pub(crate) use geometry::Appearance;
pub(crate) use internals::*;
pub(crate) use joint::JointSpec;
pub(crate) use landscape::Landscape;
pub(crate) use layers::Layers;
pub(crate) use level::{Flips, Level, LevelReport, LevelStart, Levels, RoomLayers};
pub(crate) use planet::{Planet, TileMesh};
pub(crate) use scene::Placement;
pub(crate) use space::primary_among;
pub(crate) use terrain::{Heights, Palette, TileCollider, TileModel};

/// This folder's share of [`crate::internals`].
pub(crate) mod internals {
    pub use super::detail::{Piece, ProxyMerger};
    pub use super::geometry::{appearance, model_triangles};
    pub use super::gltf::{import_model, import_model_bytes};
    pub use super::library::Library;
    pub use super::planet::Globe;
    pub use super::scatter::{Scatter, Scattered};
    pub use super::scene::{SceneCamera, check};
    pub use super::terrain::{Ground, Terrain, Tile};
}
