//! The window: its event loop, its surface, and the glue between input, camera, HUD and renderer.

mod app;
mod args;
mod event_loop;
mod hud_data;
mod input_events;
mod key_codes;
mod mouse;
mod saved_state;
mod shader_hot_reload;
mod surface;
mod ui_actions;

pub use args::RenderArgs;
pub use event_loop::{find_display, run_window};
