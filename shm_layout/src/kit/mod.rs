//! The reader kit, which turns a running world into frames for a renderer to draw.
//!
//! A [`Viewer`] attaches to a world by name, and reattaches after a restart. It reads packets and loads blobs on
//! its own thread, so [`Viewer::frame`] never waits for either. That call returns f32 matrices in render space,
//! with spaces composed, ticks interpolated and levels of detail chosen, in the
//! [convention](crate::coords::Convention) of your choice.
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use farfield_shm::kit::{Settings, Viewer};
//!
//! let mut viewer = Viewer::attach(&Default::default(), Settings::default());
//! while viewer.wait(Duration::from_secs(5)) {
//!     let Some(frame) = viewer.frame(None, [1280, 720]) else { continue };
//!     for object in &frame.objects {
//!         println!("{} \"{}\" at {}", object.entity, object.asset, object.matrix.w_axis);
//!     }
//! }
//! ```
//!
//! To read raw packets, with no threads, use a [`Reader`](crate::Reader).

mod eye;
mod frame;
mod frame_builder;
mod mesh;
#[doc(hidden)]
pub mod scene;
mod settings;
mod viewer;

pub use eye::Eye;
pub use frame::{Draw, Event, Frame, Lamp, Line, Object};
pub use mesh::Mesh;
pub use settings::Settings;
pub use viewer::Viewer;
