//! The colour and depth targets that a frame is drawn into.

use wgpu::{TextureFormat, TextureUsages};

use super::device::Gpu;

/// Linear light, with coverage in alpha.
pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Depth is reversed: 1 is nearest.
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Describes a 2D texture with one layer, one mip level and one sample.
pub fn texture_descriptor(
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

/// The attachments of the camera's pass.
pub struct RenderTargets {
    pub size: [u32; 2],
    /// The resolved HDR image, with one sample a pixel.
    pub hdr: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl RenderTargets {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        let create = |label, format, usage, sample_count| {
            let descriptor = texture_descriptor(label, size, format, usage | TextureUsages::RENDER_ATTACHMENT);
            gpu.device
                .create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor })
                .create_view(&Default::default())
        };
        Self {
            size,
            hdr: create("light", HDR_FORMAT, TextureUsages::TEXTURE_BINDING, 1),
            multisampled: (samples > 1).then(|| create("samples", HDR_FORMAT, TextureUsages::empty(), samples)),
            depth: create("depth", DEPTH_FORMAT, TextureUsages::empty(), samples),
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

/// Begins a pass that clears colour to transparent, and depth to the far plane.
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

/// Returns the depth state for reversed Z, which every pass uses.
pub fn depth_test(write: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}
