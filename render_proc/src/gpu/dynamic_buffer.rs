//! A growable GPU buffer that is rewritten each frame.

use bytemuck::Pod;

use super::device::Gpu;

pub struct DynamicBuffer {
    pub buffer: wgpu::Buffer,
    label: &'static str,
}

impl DynamicBuffer {
    /// Creates a buffer with an initial capacity of `bytes`.
    pub fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages, bytes: usize) -> Self {
        let (size, usage) = (bytes as u64, usage | wgpu::BufferUsages::COPY_DST);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        Self { buffer: gpu.device.create_buffer(&descriptor), label }
    }

    /// Replaces the contents. If they don't fit, `buffer` is replaced by a larger one.
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, contents: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(contents);
        if bytes.len() as u64 > self.buffer.size() {
            *self = Self::new(gpu, self.label, self.buffer.usage(), bytes.len().next_power_of_two());
        }
        if !bytes.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytes);
        }
    }
}
