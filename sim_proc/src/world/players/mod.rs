//! Players: their ids, input, entities and cameras.

mod camera;
mod input;
mod player;
mod roster;
mod stock;

pub use camera::Camera;
pub(crate) use camera::Viewpoint;
pub use input::Input;
pub use player::Player;
