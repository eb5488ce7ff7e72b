//! An array of uniform blocks, one of which is selected by a dynamic offset.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::binding::bind_group;
use super::device::Gpu;
use super::dynamic_buffer::DynamicBuffer;

/// The alignment of dynamic offsets on baseline WebGPU.
pub const SLOT_BYTES: usize = 256;

pub struct DynamicUniforms {
    layout: wgpu::BindGroupLayout,
    storage: DynamicBuffer,
    bindings: Option<wgpu::BindGroup>,
}

impl DynamicUniforms {
    pub fn new(gpu: &Gpu, label: &'static str, layout: &wgpu::BindGroupLayout) -> Self {
        Self {
            layout: layout.clone(),
            storage: DynamicBuffer::new(gpu, label, BufferUsages::UNIFORM, SLOT_BYTES),
            bindings: None,
        }
    }

    /// Replaces all the slots. `second_binding` is the bind group's other buffer, if it has one.
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, slots: &[T], second_binding: Option<&wgpu::Buffer>) {
        self.storage.write(gpu, slots);
        let resources = [self.slot_binding()].into_iter().chain(second_binding.map(wgpu::Buffer::as_entire_binding));
        self.bindings = Some(bind_group(&gpu.device, &self.layout, resources));
    }

    /// Returns the binding of one slot, for a bind group. It is valid until the next write.
    pub fn slot_binding(&self) -> wgpu::BindingResource<'_> {
        let (buffer, size) = (&self.storage.buffer, wgpu::BufferSize::new(SLOT_BYTES as u64));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, group: u32, slot: usize) {
        pass.set_bind_group(group, self.bindings.as_ref(), &[(slot * SLOT_BYTES) as u32]);
    }
}
