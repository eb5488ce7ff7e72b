//! Farfield's stock renderer: draws a running world with wgpu, in a window or off screen.
//!
//! It is an ordinary reader. It finds a world by name, reads the newest packet from its ring and the blobs that the
//! packet refers to, and draws them relative to the corner of its camera's cell (a floating origin).
//!
//! - [`run_window`] opens a window, and plays or watches until it is closed.
//! - [`shoot`] takes one fully loaded picture.
//! - [`Offscreen`] gives the frames that a window would show, with no display.
//!
//! The options implement `clap`'s traits for the `farfield` command alone: its version isn't promised.
//!
//! ```no_run
//! use farfield_render::{ShotOptions, shoot};
//!
//! let stats = shoot(&"default".parse()?, "world.png".as_ref(), &ShotOptions::default(), &|| false)?;
//! println!("{} triangles in {} draws", stats.triangles, stats.draw_calls);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod camera;
mod error;
mod gpu;
mod host;
mod limits;
mod passes;
mod quality;
mod renderer;
mod resources;
mod ui;

pub use error::RenderError;
#[doc(hidden)]
pub use host::{Adapter, check_adapter, check_display};
pub use host::{Offscreen, Picture, RenderArgs, ShotOptions, Size, run_window, shoot};
#[doc(hidden)]
pub use quality::Preset;
pub use quality::{Quality, QualityError, QualitySetting};
pub use renderer::FrameStats;

#[cfg(test)]
mod tests;
