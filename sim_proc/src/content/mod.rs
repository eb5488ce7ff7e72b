//! What a world is made from: scenes, models and descriptions of entities.

mod blueprint;
mod builders;
mod geometry;
mod invalid;
mod library;
mod rules;
mod scene;
mod spawn;

pub use blueprint::{Blueprint, Body, Collider, Gait, Light, LightKind, Shape, Surface};
pub use geometry::{Appearance, Extent, appearance, model_triangles};
pub use invalid::Invalid;
pub use library::Library;
pub use scene::{Placement, Repeat, Scene, SceneCamera, Settings};
pub use spawn::Spawn;
