//! Upscales a frame that was drawn at a lower resolution than its target.

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::gpu::{Gpu, texture_descriptor};

pub struct Upscaler {
    blitter: TextureBlitter,
    format: TextureFormat,
    low_resolution: Option<TextureView>,
}

impl Upscaler {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let blitter = TextureBlitterBuilder::new(&gpu.device, format).sample_type(wgpu::FilterMode::Linear).build();
        Self { blitter, format, low_resolution: None }
    }

    /// Calls `draw` to render a picture of `size`, and upscales that to `target` if their sizes differ.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        size: [u32; 2],
        target: &TextureView,
        draw: impl FnOnce(&mut wgpu::CommandEncoder, &TextureView),
    ) {
        let fits = |view: &TextureView| [view.texture().width(), view.texture().height()] == size;
        if fits(target) {
            return draw(encoder, target);
        }
        let low_resolution = self.low_resolution.take().filter(fits).unwrap_or_else(|| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
            gpu.device
                .create_texture(&texture_descriptor("low resolution", size, self.format, usage))
                .create_view(&Default::default())
        });
        draw(encoder, &low_resolution);
        self.blitter.copy(&gpu.device, encoder, self.low_resolution.insert(low_resolution), target);
    }
}
