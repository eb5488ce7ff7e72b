//! The window and its swapchain surface, which survives resizing, minimising and device loss.

use std::sync::Arc;
use std::time::Duration;

use wgpu::CurrentSurfaceTexture;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Window};

use crate::error::RenderError;
use crate::gpu::Gpu;
use crate::host::picture::Size;
use crate::limits::MAX_PICTURE_SIDE;

/// The height left for a title bar on a small display, in points.
const TITLE_BAR_HEIGHT: f64 = 40.0;

pub struct WindowSurface {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    /// The adapter's name.
    pub adapter: String,
    /// The format that frames are written in. It isn't sRGB, since the output pass applies the transfer curve.
    pub format: wgpu::TextureFormat,
    /// The least time from one frame to the next.
    pub interval: Duration,
    pub occluded: bool,
    instance: wgpu::Instance,
    /// `None` after the surface is lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    title: String,
    cursor_grabbed: bool,
}

impl WindowSurface {
    pub fn open(event_loop: &ActiveEventLoop, title: String) -> Result<Self, RenderError> {
        let default_size = Size::default().0.map(f64::from);
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let available = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let fit = available.map_or(1.0, |available| {
            (available.width / default_size[0])
                .min((available.height - TITLE_BAR_HEIGHT) / default_size[1])
                .clamp(0.25, 1.0)
        });
        let size = LogicalSize::new(default_size[0] * fit, default_size[1] * fit);
        // The window stays hidden until an adapter has been found.
        let attributes = Window::default_attributes().with_title(&title).with_inner_size(size).with_visible(false);
        let window =
            Arc::new(event_loop.create_window(attributes).map_err(|error| RenderError::NoDisplay(error.to_string()))?);
        Self::for_window(window, title)
    }

    /// Creates a new device and surface for the same window.
    pub fn recreate_device(&mut self) -> Result<(), RenderError> {
        // A window can have only one surface at a time.
        self.surface = None;
        *self =
            Self { cursor_grabbed: self.cursor_grabbed, ..Self::for_window(self.window.clone(), self.title.clone())? };
        Ok(())
    }

    fn for_window(window: Arc<Window>, title: String) -> Result<Self, RenderError> {
        let instance = Gpu::instance();
        let unusable = || RenderError::NoAdapter("no driver can draw to this display".into());
        let surface = instance.create_surface(window.clone()).map_err(|_| unusable())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;

        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unusable)?;
        let non_srgb = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(|format| non_srgb.contains(format)).unwrap_or(config.format);
        let format = config.format.remove_srgb_suffix();
        config.view_formats.extend((format != config.format).then_some(format));
        config.present_mode = wgpu::PresentMode::AutoVsync;
        window.set_visible(true);

        // With a GPU, vsync paces the frames, so the loop only has to wake early enough.
        let hertz = if gpu.is_software() { 60.0 } else { 500.0 };
        let (interval, surface) = (Duration::from_secs_f64(1.0 / hertz), Some(surface));
        Ok(Self {
            window,
            adapter: gpu.adapter.get_info().name,
            gpu,
            format,
            interval,
            occluded: false,
            instance,
            surface,
            config,
            configured: false,
            title,
            cursor_grabbed: false,
        })
    }

    /// Returns the size in pixels, which is never zero.
    pub fn size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, MAX_PICTURE_SIDE))
    }

    pub fn is_visible(&self) -> bool {
        let size = self.window.inner_size();
        !self.occluded && size.width > 0 && size.height > 0 && self.window.is_minimized() != Some(true)
    }

    /// Acquires the texture for the next frame. If it returns `None`, the next call repairs the surface.
    pub fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        if self.surface.is_none() {
            (self.surface, self.configured) = (self.instance.create_surface(self.window.clone()).ok(), false);
        }
        let (surface, size) = (self.surface.as_ref()?, self.size());
        if !self.configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            // The window may be resized again meanwhile. The error scope keeps that from counting as a device
            // failure.
            let errors = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&self.gpu.device, &self.config);
            self.configured = pollster::block_on(errors.pop()).is_none();
        }
        match self.configured.then(|| surface.get_current_texture()) {
            Some(CurrentSurfaceTexture::Success(texture)) => return Some(texture),
            Some(CurrentSurfaceTexture::Suboptimal(texture)) => {
                self.configured = false;
                return Some(texture);
            }
            Some(CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded) => {}
            Some(CurrentSurfaceTexture::Outdated) => self.configured = false,
            Some(CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation) | None => self.surface = None,
        }
        None
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    /// Hides the cursor and confines it to the window, or releases it.
    pub fn grab_cursor(&mut self, grab: bool) {
        if std::mem::replace(&mut self.cursor_grabbed, grab) != grab {
            let modes =
                if grab { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
            // Each platform supports one of the two modes. With neither, mouse look still works within the window.
            let _ = self.window.set_cursor_grab(modes[0]).or_else(|_| self.window.set_cursor_grab(modes[1]));
            self.window.set_cursor_visible(!grab);
        }
    }
}
