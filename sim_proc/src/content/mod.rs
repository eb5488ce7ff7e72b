//! What a world is made from: scenes, models and descriptions of entities.

mod blueprint;
mod builders;
mod color;
mod detail;
mod geometry;
mod gltf;
mod invalid;
mod landscape;
mod level;
mod library;
mod planet;
mod random;
mod rules;
mod scatter;
mod scene;
mod source;
mod space;
mod spawn;
mod terrain;

pub use self::gltf::{import_model, import_model_bytes, import_model_in};
pub use blueprint::{Blueprint, Body, Collider, Gait, Light, LightKind, Shape, Surface};
pub use detail::{Piece, Proxy, ProxyMerger};
pub use geometry::{Appearance, Extent, appearance, model_triangles};
pub use invalid::Invalid;
pub(crate) use landscape::Landscape;
pub(crate) use level::{Flips, Layers, Levels};
pub use level::{Level, LevelReport, LevelStart, Sector};
pub use library::Library;
pub use planet::{Globe, Planet, PlanetColors, Relief, TileMesh};
pub use scatter::{Scatter, Scattered};
pub use scene::{Placement, Repeat, Report, Scene, SceneCamera, Settings, Sun, check};
pub use source::SceneError;
pub(crate) use space::primary_among;
pub use space::{Elements, Movement, ROOT_SPACE, SpaceRef, SpaceSpec};
pub use spawn::Spawn;
pub use terrain::{Flat, Ground, HeightMap, Heights, Noise, Palette, Terrain, Tile, TileCollider, TileModel};
