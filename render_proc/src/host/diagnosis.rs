//! What this machine can draw with, and on.

use super::window::find_display;
use crate::gpu::Gpu;
use crate::{Preset, RenderError};

/// The GPU that the renderer would use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// Its name, its graphics API and its driver.
    pub description: String,
    /// Whether the processor does the drawing.
    pub is_software: bool,
    /// What a window on it starts with.
    pub preset: Preset,
}

/// Opens a device as a shot would, and describes it.
pub fn check_adapter() -> Result<Adapter, RenderError> {
    let gpu = Gpu::open(&Gpu::instance(), None)?;
    let info = gpu.adapter.get_info();
    let description = format!("{}, through {:?}, with {} {}", info.name, info.backend, info.driver, info.driver_info);
    let (is_software, preset) = (gpu.is_software(), Preset::suiting(info.device_type));
    Ok(Adapter { description: description.trim_end().into(), is_software, preset })
}

/// Connects to the display as a window would. Call it once, from the main thread, in a process that opens no window.
pub fn check_display() -> Result<(), RenderError> {
    find_display().map(drop)
}
