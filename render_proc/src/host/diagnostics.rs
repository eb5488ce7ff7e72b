//! Checks for a GPU adapter and a display, for `farfield doctor`.

use super::window::find_display;
use crate::error::RenderError;
use crate::gpu::Gpu;
use crate::quality::Preset;

/// The GPU that the renderer would use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The adapter's name, graphics API and driver.
    pub description: String,
    /// Whether it is a software rasteriser.
    pub is_software: bool,
    /// The default quality preset for a window on it.
    pub preset: Preset,
}

/// Opens a device as `farfield shot` would, and describes it.
pub fn check_adapter() -> Result<Adapter, RenderError> {
    let gpu = Gpu::open(&Gpu::instance(), None)?;
    let info = gpu.adapter.get_info();
    let description = format!("{}, through {:?}, with {} {}", info.name, info.backend, info.driver, info.driver_info);
    let (is_software, preset) = (gpu.is_software(), Preset::for_adapter(info.device_type));
    Ok(Adapter { description: description.trim_end().into(), is_software, preset })
}

/// Connects to the display as a window would. Call it once, from the main thread, in a process that opens no window.
pub fn check_display() -> Result<(), RenderError> {
    find_display().map(drop)
}
