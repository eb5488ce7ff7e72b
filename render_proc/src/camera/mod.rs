//! The window's camera: driven by the simulation, flown by the user, or following a target.

mod controller;
mod fly;
mod follow;
mod framing;

pub use controller::{CameraController, CameraRequest};
pub use fly::FlyCamera;
pub use follow::FollowTarget;
