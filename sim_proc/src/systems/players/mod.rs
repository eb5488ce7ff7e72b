//! What players do to the world: joining and leaving, the default controls, boarding and steering vehicles, and their
//! cameras.

mod boarding;
mod cameras;
mod cockpit;
mod connections;
mod default_controls;
mod driving;
mod flying;
mod hovering;
mod spawn_point;
mod up_direction;
mod vehicle_hud;

pub(crate) use boarding::{apply_board_buttons, board, disembark};
pub(crate) use cameras::{CameraRig, Viewpoint, eye_of};
pub(crate) use cockpit::apply_seat_controls;
pub(crate) use connections::{disconnect, id_of, join, possess};
pub(crate) use default_controls::apply_default_controls;
pub(crate) use up_direction::align_up;
pub(crate) use vehicle_hud::describe_vehicle;
