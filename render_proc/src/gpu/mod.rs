//! The device, and the few wrappers that every pass shares.

mod binding;
mod device;
mod stream;
mod targets;

pub use binding::{bind_group, bind_layout, pipeline_layout, shader, texture_binding, uniform_binding};
pub use device::Gpu;
pub use stream::Stream;
pub use targets::{DEPTH_FORMAT, HDR_FORMAT, Readback, Targets, texture};
