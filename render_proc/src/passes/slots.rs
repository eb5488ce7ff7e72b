//! Uniforms that are picked by a dynamic offset.

use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::gpu::{Gpu, Stream, bind_group};

/// The least distance between dynamic offsets on baseline WebGPU.
pub const SLOT_BYTES: usize = 256;

pub struct Slots {
    layout: wgpu::BindGroupLayout,
    stream: Stream,
    bindings: Option<wgpu::BindGroup>,
}

impl Slots {
    pub fn new(gpu: &Gpu, label: &'static str, layout: &wgpu::BindGroupLayout) -> Self {
        Self {
            layout: layout.clone(),
            stream: Stream::new(gpu, label, BufferUsages::UNIFORM, SLOT_BYTES),
            bindings: None,
        }
    }

    /// Replaces them. `beside` is the buffer that their group's second binding has, if it has one.
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, slots: &[T], beside: Option<&wgpu::Buffer>) {
        self.stream.write(gpu, slots);
        let (buffer, size) = (&self.stream.buffer, wgpu::BufferSize::new(SLOT_BYTES as u64));
        let slot = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size });
        let resources = [slot].into_iter().chain(beside.map(wgpu::Buffer::as_entire_binding));
        self.bindings = Some(bind_group(&gpu.device, &self.layout, resources));
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, group: u32, slot: usize) {
        pass.set_bind_group(group, self.bindings.as_ref(), &[(slot * SLOT_BYTES) as u32]);
    }
}
