//! Procedural generation: content that is worked out cell by cell when it is needed, and costs nothing until then. That
//! is large repeats, scatters, a game's own generator, and the colliders of terrain and planets.
//!
//! All of it is a pure function of the scene and the seed, so any thread may ask for any part.

mod cells;
mod generated_ids;
mod generator;
mod ground;
mod terrain_collider;
mod tileset_collider;

pub(crate) use cells::ProcGen;
pub(crate) use generated_ids::ID_BLOCK_LOG2;
pub use generator::{Generator, Plot};
pub(crate) use terrain_collider::LandCollider;
pub(crate) use tileset_collider::TilesetCollider;
