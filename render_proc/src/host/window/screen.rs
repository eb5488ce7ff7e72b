//! The window's surface, through resizing, minimising and loss.

use std::sync::Arc;
use std::time::Duration;

use wgpu::CurrentSurfaceTexture;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Window};

use crate::gpu::Gpu;
use crate::limits::MAX_PICTURE_SIDE;
use crate::{RenderError, Size};

/// Points that are left for a title bar, on a small display.
const FRAME_HEIGHT: f64 = 40.0;

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    /// Its name.
    pub adapter: String,
    /// What frames are written as: with no curve of its own.
    pub format: wgpu::TextureFormat,
    /// The least time from one frame to the next.
    pub interval: Duration,
    pub occluded: bool,
    instance: wgpu::Instance,
    /// Absent once it is lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    title: String,
    cursor_held: bool,
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, title: String) -> Result<Self, RenderError> {
        let usual = Size::default().0.map(f64::from);
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let room = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let fit = room
            .map_or(1.0, |room| (room.width / usual[0]).min((room.height - FRAME_HEIGHT) / usual[1]).clamp(0.25, 1.0));
        let size = LogicalSize::new(usual[0] * fit, usual[1] * fit);
        // It stays hidden until there is known to be something to draw with.
        let attributes = Window::default_attributes().with_title(&title).with_inner_size(size).with_visible(false);
        let window =
            Arc::new(event_loop.create_window(attributes).map_err(|error| RenderError::NoDisplay(error.to_string()))?);
        Self::on(window, title)
    }

    /// Goes on in the same window with a new device.
    pub fn renew(&mut self) -> Result<(), RenderError> {
        // A window has one surface at a time.
        self.surface = None;
        *self = Self { cursor_held: self.cursor_held, ..Self::on(self.window.clone(), self.title.clone())? };
        Ok(())
    }

    fn on(window: Arc<Window>, title: String) -> Result<Self, RenderError> {
        let instance = Gpu::instance();
        let unusable = || RenderError::NoAdapter("no driver can draw to this display".into());
        let surface = instance.create_surface(window.clone()).map_err(|_| unusable())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;

        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unusable)?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        let format = config.format.remove_srgb_suffix();
        config.view_formats.extend((format != config.format).then_some(format));
        config.present_mode = wgpu::PresentMode::AutoVsync;
        window.set_visible(true);

        // A GPU is paced by its display, and only needs waking in good time.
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
            cursor_held: false,
        })
    }

    /// In pixels, and never zero.
    pub fn size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, MAX_PICTURE_SIDE))
    }

    pub fn is_visible(&self) -> bool {
        let size = self.window.inner_size();
        !self.occluded && size.width > 0 && size.height > 0 && self.window.is_minimized() != Some(true)
    }

    /// The texture for the next frame. If there is none just now, whatever is wrong is mended by the
    /// next call.
    pub fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        if self.surface.is_none() {
            (self.surface, self.configured) = (self.instance.create_surface(self.window.clone()).ok(), false);
        }
        let (surface, size) = (self.surface.as_ref()?, self.size());
        if !self.configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            // The window may change again meanwhile, which is no failure of the device.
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

    /// Hides the cursor and keeps it in the window, or lets it go.
    pub fn hold_cursor(&mut self, hold: bool) {
        if std::mem::replace(&mut self.cursor_held, hold) != hold {
            let modes =
                if hold { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
            // Each platform has one of the two. With neither, looking still works within the window.
            let _ = self.window.set_cursor_grab(modes[0]).or_else(|_| self.window.set_cursor_grab(modes[1]));
            self.window.set_cursor_visible(!hold);
        }
    }
}
