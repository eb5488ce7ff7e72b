//! An off-screen target whose pixels are copied back to the CPU.

use wgpu::{TextureFormat, TextureUsages};

use super::device::Gpu;
use super::targets::texture_descriptor;
use crate::error::RenderError;

/// An off-screen render target whose pixels can be read back to the CPU.
pub struct Readback {
    pub view: wgpu::TextureView,
    buffer: wgpu::Buffer,
    row_bytes: u32,
}

impl Readback {
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, size: [u32; 2], format: TextureFormat) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let view = gpu
            .device
            .create_texture(&texture_descriptor("picture", size, format, usage))
            .create_view(&Default::default());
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

    /// Waits for submitted work, and returns the RGB pixels in rows from the top.
    pub fn read_rgb(&self, gpu: &Gpu) -> Result<Vec<u8>, RenderError> {
        self.read(gpu, |rows| {
            let is_bgra = self.view.texture().format() == TextureFormat::Bgra8Unorm;
            let mut rgb = Vec::with_capacity(rows.len() / 4 * 3);
            for row in rows.chunks_exact(self.row_bytes as usize) {
                for &[red, green, blue, _] in row[..self.view.texture().width() as usize * 4].as_chunks().0 {
                    rgb.extend_from_slice(&if is_bgra { [blue, green, red] } else { [red, green, blue] });
                }
            }
            rgb
        })
    }

    /// Waits for submitted work, and passes the padded rows to `consume`.
    pub fn read<T>(&self, gpu: &Gpu, consume: impl FnOnce(&[u8]) -> T) -> Result<T, RenderError> {
        let texture = self.view.texture();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.row_bytes), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        gpu.queue.submit([encoder.finish()]);
        // A failure to map is reported by `get_mapped_range`.
        self.buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        gpu.finish()?;

        let mapped = self.buffer.get_mapped_range(..).map_err(|error| RenderError::Device(error.to_string()))?;
        let result = consume(&mapped);
        drop(mapped);
        self.buffer.unmap();
        Ok(result)
    }
}
