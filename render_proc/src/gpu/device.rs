//! Opens the GPU device, and tracks its failure.

use std::sync::{Arc, OnceLock};

use crate::error::RenderError;

/// A device with WebGPU's baseline limits. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Creates the wgpu instance. wgpu's own environment variables apply.
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Opens the best adapter, among those that can present to `surface` if one is given.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, RenderError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| RenderError::NoAdapter("no driver offers one".into()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))
            .map_err(|error| RenderError::NoAdapter(error.to_string()))?;
        tracing::debug!("drawing with {}", adapter.get_info().name);

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |reason, why| {
            _ = on_loss.set(format!("the device was lost ({reason:?}) {why}").trim_end().into())
        });
        Ok(Self { adapter, device, queue, failure })
    }

    /// Returns whether the adapter is a software rasteriser.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Destroys the device, as a driver reset would.
    pub fn simulate_loss(&self) {
        self.device.destroy();
        // The loss is reported only once the submitted work has finished.
        let _ = self.finish();
    }

    /// Waits for all submitted work.
    pub fn finish(&self) -> Result<(), RenderError> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|error| RenderError::Device(error.to_string()))?;
        self.check()
    }

    /// Returns the first error from any thread. The device is unusable after it.
    pub fn check(&self) -> Result<(), RenderError> {
        self.failure.get().map_or(Ok(()), |failure| Err(RenderError::Device(failure.clone())))
    }
}
