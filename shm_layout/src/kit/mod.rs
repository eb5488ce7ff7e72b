//! The reader kit: from a running world to what a renderer draws.
//!
//! A [`Viewer`] attaches to a world by name, and reattaches by itself. It reads packets and loads
//! blobs on a thread of its own, so [`Viewer::frame`] never waits for either. That one call gives
//! f32 matrices in render space, with spaces composed, ticks interpolated and detail chosen, in the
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
//! For packets as they are, with no threads, use a [`Reader`](crate::Reader).

mod compose;
mod eye;
mod frame;
mod mesh;
#[doc(hidden)]
pub mod scene;
mod viewer;

pub use eye::Eye;
pub use frame::{Draw, Event, Frame, Lamp, Line, Object};
pub use mesh::Mesh;
pub use viewer::{Settings, Viewer};
