//! Connects the renderer to a running world, and to a window, an off-screen target or a file.

mod diagnostics;
mod dynamic_resolution;
mod live_view;
mod offscreen;
mod picture;
mod screenshot;
mod window;

pub use diagnostics::{Adapter, check_adapter, check_display};
pub use offscreen::Offscreen;
pub use picture::{Picture, Size};
pub use screenshot::{ShotOptions, shoot};
pub use window::{RenderArgs, run_window};
