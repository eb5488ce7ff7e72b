//! Stretches a frame that was drawn with fewer pixels than its window has.

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::gpu::{Gpu, texture};

pub struct Enlarger {
    blitter: TextureBlitter,
    format: TextureFormat,
    small: Option<TextureView>,
}

impl Enlarger {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let blitter = TextureBlitterBuilder::new(&gpu.device, format).sample_type(wgpu::FilterMode::Linear).build();
        Self { blitter, format, small: None }
    }

    /// Has `fill` draw a picture of `size`, and stretches that over `target` if it is of another.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        size: [u32; 2],
        target: &TextureView,
        fill: impl FnOnce(&mut wgpu::CommandEncoder, &TextureView),
    ) {
        let fits = |view: &TextureView| [view.texture().width(), view.texture().height()] == size;
        if fits(target) {
            return fill(encoder, target);
        }
        let small = self.small.take().filter(fits).unwrap_or_else(|| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
            gpu.device
                .create_texture(&texture("small picture", size, self.format, usage))
                .create_view(&Default::default())
        });
        fill(encoder, &small);
        self.blitter.copy(&gpu.device, encoder, self.small.insert(small), target);
    }
}
