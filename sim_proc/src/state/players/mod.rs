//! Players, with their input and their cameras.

mod camera;
mod input;
mod player;

pub use camera::Camera;
pub use input::Input;
pub use player::Player;
pub(crate) use player::{Horizon, StowedCharacter};
