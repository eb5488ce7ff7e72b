//! Players: their ids, input, entities and cameras.

mod boarding;
mod camera;
mod flight;
mod horizon;
mod input;
mod player;
mod roster;
mod stock;

pub use camera::Camera;
pub(crate) use camera::Viewpoint;
pub(super) use horizon::up_against;
pub use input::Input;
pub use player::Player;
