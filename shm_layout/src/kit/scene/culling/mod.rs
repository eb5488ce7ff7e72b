//! Culls an interpolated scene into a [`DrawList`].

mod conic;
mod culler;
mod draw_list;
mod eye_relative;
mod orbit_lines;
mod path_lines;
mod portals;

pub use culler::{CullParams, Culler};
pub use draw_list::{DrawBatch, DrawList};
pub use eye_relative::{EyeRelativeLight, EyeRelativeLine};
pub use portals::{PortalCuller, RoomFootprint, ScreenRect};
