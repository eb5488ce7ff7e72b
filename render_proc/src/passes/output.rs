//! The last pass: the sky, and the output transform. One pass does both, since in software every
//! pass over the whole screen costs milliseconds.

use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::Environment;
use glam::{Vec3, Vec4};

use super::OUTPUT_SHADER;
use super::lighting::environment_uniform;
use crate::OutputTransform;
use crate::gpu::{
    Gpu, Stream, Targets, bind_group, bind_layout, pipeline_layout, shader, texture_binding, uniform_binding,
};

/// `Backdrop` in output.wgsl.
type BackdropUniform = [[Vec4; 3]; 2];

pub struct Output {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    backdrop: Stream,
}

impl Output {
    /// For a target of `format`, which must store what it is given with no curve of its own.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, transform: OutputTransform) -> Self {
        let device = &gpu.device;
        let module = &shader(device, "output", OUTPUT_SHADER);
        let layout = bind_layout(
            device,
            "output",
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            &[uniform_binding(false), texture_binding()],
        );
        let constants = [("ACES", transform == OutputTransform::Aces), ("SRGB", transform != OutputTransform::None)];
        let constants = constants.map(|(name, on)| (name, f64::from(u8::from(on))));
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("output"),
            layout: Some(&pipeline_layout(device, &[&layout])),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options,
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let backdrop = Stream::new(gpu, "backdrop", wgpu::BufferUsages::UNIFORM, size_of::<BackdropUniform>());
        Self { pipeline, layout, backdrop }
    }

    pub fn prepare(&mut self, gpu: &Gpu, environment: Environment, viewpoint: &Viewpoint, size: [u32; 2]) {
        let (spread, rotation) = (viewpoint.spread(size), viewpoint.rotation.as_quat());
        let rays = [Vec3::X * spread.x, Vec3::Y * spread.y, Vec3::NEG_Z].map(|axis| (rotation * axis).extend(0.0));
        self.backdrop.write::<BackdropUniform>(gpu, &[[environment_uniform(environment), rays]]);
    }

    /// Fills `target` from what was drawn.
    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, drawn: &Targets, target: &wgpu::TextureView) {
        let resources = [self.backdrop.buffer.as_entire_binding(), wgpu::BindingResource::TextureView(&drawn.hdr)];
        let attachment = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("output"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bind_group(&gpu.device, &self.layout, resources), &[]);
        pass.draw(0..3, 0..1);
    }
}
