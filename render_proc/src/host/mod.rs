//! What connects the renderer to a running world, and to a window or a file.

mod diagnosis;
mod governor;
mod offscreen;
mod picture;
mod shot;
mod stage;
mod window;

pub use diagnosis::{Adapter, check_adapter, check_display};
pub use offscreen::Offscreen;
pub use picture::{Picture, Size};
pub use shot::{ShotOptions, shoot};
pub use window::{RenderArgs, run_window};
