//! What players do to the world: joining and leaving, the default controls, boarding and flying craft, and their
//! cameras.

mod boarding;
mod cameras;
mod connections;
mod craft_hud;
mod default_controls;
mod flight_controls;
mod spawn_point;
mod up_direction;

pub(crate) use boarding::{apply_board_buttons, board, disembark};
pub(crate) use cameras::{CameraRig, Viewpoint, eye_of};
pub(crate) use connections::{disconnect, id_of, join, possess};
pub(crate) use craft_hud::describe_craft;
pub(crate) use default_controls::apply_default_controls;
pub(crate) use flight_controls::apply_flight_controls;
pub(crate) use up_direction::align_up;
