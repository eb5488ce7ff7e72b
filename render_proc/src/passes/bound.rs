//! What a pass of surfaces has bound. Most of a frame's CPU time goes to commands, so none is given twice.

use farfield_shm::kit::scene::{Part, Window};
use wgpu::{Buffer, RenderPass};

use super::Uploader;
use super::pipelines::Variant;

/// The slots of the vertex buffers that follow a mesh's five attributes.
const INSTANCES: usize = 5;
const INFLUENCES: usize = 6;

pub struct Bound<'a> {
    pub variant: Option<Variant>,
    indices: Option<&'a Buffer>,
    vertices: [Option<&'a Buffer>; INFLUENCES + 1],
    window: Window,
    /// Of the target, if draws are cut off at their windows.
    size: Option<[u32; 2]>,
}

impl<'a> Bound<'a> {
    pub fn new(size: Option<[u32; 2]>) -> Self {
        Self { variant: None, indices: None, vertices: Default::default(), window: Window::WHOLE, size }
    }

    /// Binds as much of a part's mesh and material as `variant` reads.
    pub fn part(&mut self, pass: &mut RenderPass, part: &'a Part<Uploader>, variant: &Variant) {
        let (mesh, is_first) = (&part.mesh.drawable, self.indices.is_none());
        if self.indices.replace(&mesh.indices) != Some(&mesh.indices) {
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        // A solid shadow takes only positions. The rest must be bound, but to what doesn't matter.
        if variant.lights.is_none() && !variant.features.mask && !is_first {
            self.vertices(pass, 0, &mesh.attributes[0]);
        } else {
            mesh.attributes.iter().enumerate().for_each(|(slot, buffer)| self.vertices(pass, slot, buffer));
            pass.set_bind_group(2, &part.material.drawable.bindings, &[]);
        }
        if variant.posed.is_some() {
            self.vertices(pass, INFLUENCES, &mesh.influences);
        }
    }

    pub fn instances(&mut self, pass: &mut RenderPass, instances: &'a Buffer) {
        self.vertices(pass, INSTANCES, instances);
    }

    pub fn window(&mut self, pass: &mut RenderPass, window: Window) {
        if let Some(size) = self.size.filter(|_| std::mem::replace(&mut self.window, window) != window) {
            let [left, top, width, height] = window.pixels(size);
            pass.set_scissor_rect(left, top, width, height);
        }
    }

    fn vertices(&mut self, pass: &mut RenderPass, slot: usize, buffer: &'a Buffer) {
        if self.vertices[slot].replace(buffer) != Some(buffer) {
            pass.set_vertex_buffer(slot as u32, buffer.slice(..));
        }
    }
}
