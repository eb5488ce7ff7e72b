//! The textures that a frame is drawn into.

use wgpu::{TextureFormat, TextureUsages};

use super::Gpu;
use crate::RenderError;

/// Linear light, with coverage in alpha.
pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Reversed: 1 is nearest.
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Describes a flat texture with one layer, one mipmap and one sample.
pub fn texture(
    label: &str,
    size: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// What the camera's pass draws into.
pub struct Targets {
    pub size: [u32; 2],
    /// One sample a pixel.
    pub hdr: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        let make = |label, format, usage, sample_count| {
            let descriptor = texture(label, size, format, usage | TextureUsages::RENDER_ATTACHMENT);
            gpu.device
                .create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor })
                .create_view(&Default::default())
        };
        Self {
            size,
            hdr: make("light", HDR_FORMAT, TextureUsages::TEXTURE_BINDING, 1),
            multisampled: (samples > 1).then(|| make("samples", HDR_FORMAT, TextureUsages::empty(), samples)),
            depth: make("depth", DEPTH_FORMAT, TextureUsages::empty(), samples),
        }
    }

    /// Begins the camera's pass.
    pub fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        match &self.multisampled {
            Some(samples) => begin_pass(encoder, samples, Some(&self.hdr), &self.depth),
            None => begin_pass(encoder, &self.hdr, None, &self.depth),
        }
    }
}

/// Begins a pass in which nothing covers any pixel, and everything is infinitely far.
pub fn begin_pass<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    resolve_target: Option<&wgpu::TextureView>,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'e> {
    let store = if resolve_target.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("camera"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Stands in for a window: a texture whose pixels can be fetched.
pub struct Readback {
    pub view: wgpu::TextureView,
    buffer: wgpu::Buffer,
    row_bytes: u32,
}

impl Readback {
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, size: [u32; 2], format: TextureFormat) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let view = gpu.device.create_texture(&texture("picture", size, format, usage)).create_view(&Default::default());
        let row_bytes =
            (size[0] * format.block_copy_size(None).unwrap_or(4)).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture"),
            size: u64::from(row_bytes) * u64::from(size[1]),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        Self { view, buffer, row_bytes }
    }

    /// Waits for what has been submitted, and returns its RGB pixels in rows from the top.
    pub fn fetch(&self, gpu: &Gpu) -> Result<Vec<u8>, RenderError> {
        self.read(gpu, |rows| {
            let is_backwards = self.view.texture().format() == TextureFormat::Bgra8Unorm;
            let mut rgb = Vec::with_capacity(rows.len() / 4 * 3);
            for row in rows.chunks_exact(self.row_bytes as usize) {
                for &[red, green, blue, _] in row[..self.view.texture().width() as usize * 4].as_chunks().0 {
                    rgb.extend_from_slice(&if is_backwards { [blue, green, red] } else { [red, green, blue] });
                }
            }
            rgb
        })
    }

    /// Waits for what has been submitted, and shows `take` its padded rows.
    pub fn read<T>(&self, gpu: &Gpu, take: impl FnOnce(&[u8]) -> T) -> Result<T, RenderError> {
        let texture = self.view.texture();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.row_bytes), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        gpu.queue.submit([encoder.finish()]);
        // If mapping fails, asking for the range says so.
        self.buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        gpu.finish()?;

        let mapped = self.buffer.get_mapped_range(..).map_err(|error| RenderError::Device(error.to_string()))?;
        let taken = take(&mapped);
        drop(mapped);
        self.buffer.unmap();
        Ok(taken)
    }
}
