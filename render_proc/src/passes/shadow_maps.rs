//! The depth textures of the sun's cascaded shadow maps.

use wgpu::TextureUsages;

use super::shadow_cascades::CASCADES;
use crate::gpu::{DEPTH_FORMAT, Gpu, texture_descriptor};

pub struct ShadowMaps {
    pub(super) array_view: wgpu::TextureView,
    pub(super) sampler: wgpu::Sampler,
    layers: [wgpu::TextureView; CASCADES],
}

impl ShadowMaps {
    /// Creates maps of `map_size` texels along each side.
    pub fn new(gpu: &Gpu, map_size: u32) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let mut descriptor = texture_descriptor("shadow maps", [map_size; 2], DEPTH_FORMAT, usage);
        descriptor.size.depth_or_array_layers = CASCADES as u32;
        let maps = gpu.device.create_texture(&descriptor);
        let layer = |index| wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: index as u32,
            array_layer_count: Some(1),
            ..Default::default()
        };
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let layers = std::array::from_fn(|index| maps.create_view(&layer(index)));
        Self { array_view: maps.create_view(&Default::default()), sampler, layers }
    }

    /// Begins the pass that fills one cascade's map.
    pub fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder, cascade: usize) -> wgpu::RenderPass<'e> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.layers[cascade],
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
