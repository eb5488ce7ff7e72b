//! Portal culling for levels that are made of rooms.

mod debug_overlay;
mod level_instance;
mod screen_rect;
mod traversal;
mod visibility;

pub use debug_overlay::RoomFootprint;
pub use screen_rect::ScreenRect;
pub use visibility::{PortalCuller, PortalVisibility};
