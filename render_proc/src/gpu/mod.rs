//! The device, and the few wrappers that every pass shares.

mod binding;
mod device;
mod screen_pass;
mod stream;
mod targets;

pub use binding::{bind_group, bind_layout, pipeline_layout, texture_binding, uniform_binding};
pub use device::Gpu;
pub use screen_pass::{fill, screen_pipeline};
pub use stream::Stream;
pub use targets::{DEPTH_FORMAT, HDR_FORMAT, Readback, Targets, begin_pass, texture};
