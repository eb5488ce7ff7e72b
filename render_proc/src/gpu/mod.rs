//! The GPU device, and the thin wrappers around wgpu that every pass shares.

mod binding;
mod device;
mod dynamic_buffer;
mod dynamic_uniforms;
mod fullscreen;
mod readback;
mod targets;

pub use binding::{bind_group, bind_layout, pipeline_layout, texture_binding, uniform_binding};
pub use device::Gpu;
pub use dynamic_buffer::DynamicBuffer;
pub use dynamic_uniforms::{DynamicUniforms, SLOT_BYTES};
pub use fullscreen::{draw_fullscreen, fullscreen_pipeline};
pub use readback::Readback;
pub use targets::{DEPTH_FORMAT, HDR_FORMAT, RenderTargets, begin_pass, depth_test, texture_descriptor};
