//! Coordinates: absolute f64 positions, cells with f32 offsets, and render space with its floating origin.
//!
//! Coordinates are in metres and right-handed, with Y up. The three kinds of position are different types, so mixing
//! them doesn't compile. [`Convention`] is the only place where other axes and units are converted.

mod angle16;
mod angles;
mod camera;
mod cell;
mod convention;
mod ellipsoid;
mod orbit;
mod placement;
mod render_space;
mod space_tree;

pub use angle16::Angle16;
pub use angles::{forward, rotation_from_ypr, yaw_pitch_of};
pub use camera::LookAt;
pub use cell::{Cell, CellPosition, CellSize, SpaceId, WorldPosition};
pub use convention::{Convention, Conversion};
pub use ellipsoid::{Ellipsoid, Geodetic};
pub use orbit::Orbit;
pub use placement::{GridPosition, Placement, turn};
pub use render_space::{RenderOrigin, RenderPosition, render_origin, to_render_space, to_world_space};
pub use space_tree::{Relation, SpaceTree, TreeError};
