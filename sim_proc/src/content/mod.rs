//! What a world is made from: scenes, models and descriptions of entities.

mod blueprint;
mod builders;
mod color;
mod geometry;
mod gltf;
mod invalid;
mod library;
mod rules;
mod scene;
mod source;
mod spawn;

pub use self::gltf::{import_model, import_model_bytes};
pub use blueprint::{Blueprint, Body, Collider, Gait, Light, LightKind, Shape, Surface};
pub use geometry::{Appearance, Extent, appearance, model_triangles};
pub use invalid::Invalid;
pub use library::Library;
pub use scene::{Placement, Repeat, Report, Scene, SceneCamera, Settings, Sun, check};
pub use source::SceneError;
pub use spawn::Spawn;
