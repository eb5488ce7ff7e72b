//! Where things are: absolute f64 positions, cells with f32 offsets, and render space.
//!
//! Metres, right-handed, Y up. The three kinds of position are different types, so mixing them
//! doesn't compile. Other axes and units are converted by [`Convention`], and nowhere else.

mod angle16;
mod angles;
mod camera;
mod cell;
mod convention;
mod orbit;
mod placement;
mod render_space;
mod space_tree;

pub use angle16::Angle16;
pub use angles::{forward, rotation_from_ypr, yaw_pitch_of};
pub use camera::LookAt;
pub use cell::{Cell, CellPosition, CellSize, SpaceId, WorldPosition};
pub use convention::{Convention, Conversion};
pub use orbit::Orbit;
pub use placement::{GridPosition, Placement, turn};
pub use render_space::{RenderOrigin, RenderPosition, render_origin, to_render_space, to_world_space};
pub use space_tree::{Relation, SpaceTree, TreeError};
