//! Debug lines.

use farfield_shm::kit::scene::PlacedLine;
use glam::{Mat4, Vec3};
use wgpu::BufferUsages;

use super::LINE_SHADER;
use super::pipelines::depth_test;
use crate::gpu::{Gpu, HDR_FORMAT, Stream, bind_group, bind_layout, pipeline_layout, shader, uniform_binding};

pub struct Lines {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    camera: Stream,
    vertices: Stream,
}

impl Lines {
    pub fn new(gpu: &Gpu, samples: u32) -> Self {
        let device = &gpu.device;
        let (module, layout) = (
            &shader(device, "lines", LINE_SHADER),
            bind_layout(device, "lines", wgpu::ShaderStages::VERTEX, &[uniform_binding(false)]),
        );
        let vertex = wgpu::VertexBufferLayout {
            array_stride: size_of::<[Vec3; 2]>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("lines"),
            layout: Some(&pipeline_layout(device, &[&layout])),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(vertex)],
            },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() },
            depth_stencil: Some(depth_test(false)),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(HDR_FORMAT.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let camera = Stream::new(gpu, "line camera", BufferUsages::UNIFORM, size_of::<Mat4>());
        let bindings = bind_group(device, &layout, [camera.buffer.as_entire_binding()]);
        Self { pipeline, bindings, camera, vertices: Stream::new(gpu, "lines", BufferUsages::VERTEX, 64) }
    }

    /// Draws them in one call, and says whether there were any.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        lines: &[PlacedLine],
        clip_from_eye: Mat4,
    ) -> bool {
        if lines.is_empty() {
            return false;
        }
        let vertices: Vec<_> = lines.iter().flat_map(|line| line.ends.map(|end| [end, line.color])).collect();
        self.vertices.write(gpu, &vertices);
        self.camera.write(gpu, &[clip_from_eye]);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.draw(0..vertices.len() as u32, 0..1);
        true
    }
}
