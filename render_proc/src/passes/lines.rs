//! The pass that draws debug lines and orbit lines.

use farfield_shm::kit::scene::{EyeRelativeLine, Viewpoint};
use glam::{DVec3, Mat4, Vec3};
use wgpu::BufferUsages;

use super::shaders::{ShaderId, Shaders};
use crate::gpu::{
    DynamicBuffer, Gpu, HDR_FORMAT, bind_group, bind_layout, depth_test, pipeline_layout, uniform_binding,
};

pub struct LinePass {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    camera: DynamicBuffer,
    vertices: DynamicBuffer,
}

impl LinePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, samples: u32) -> Self {
        let device = &gpu.device;
        let (module, layout) = (
            &shaders.module(device, ShaderId::Lines),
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
        let camera = DynamicBuffer::new(gpu, "line camera", BufferUsages::UNIFORM, size_of::<Mat4>());
        let bindings = bind_group(device, &layout, [camera.buffer.as_entire_binding()]);
        Self { pipeline, bindings, camera, vertices: DynamicBuffer::new(gpu, "lines", BufferUsages::VERTEX, 64) }
    }

    /// Draws the lines in one call, and returns whether there were any.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        lines: &[EyeRelativeLine],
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

/// Returns the edges of the camera's cell and its neighbours: red along X, green along Y and blue along Z.
pub fn cell_edges(viewpoint: &Viewpoint) -> impl Iterator<Item = EyeRelativeLine> {
    const CORNERS: std::ops::RangeInclusive<i32> = -2..=3;
    let (width, eye) = (viewpoint.cell_size.metres(), viewpoint.location.offset);
    let crossings = CORNERS.flat_map(|a| CORNERS.map(move |b| [a, b]));
    crossings.flat_map(move |[a, b]| {
        (0..3).map(move |axis| {
            let [along, first, second] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3]);
            let corner = |at: i32| (along * f64::from(at) + first * f64::from(a) + second * f64::from(b)) * width - eye;
            EyeRelativeLine {
                ends: [*CORNERS.start(), *CORNERS.end()].map(|at| corner(at).as_vec3()),
                color: along.as_vec3() + 0.08,
            }
        })
    })
}
