//! Skips redundant state changes in a mesh pass. Most of a frame's CPU time goes to encoding commands.

use farfield_shm::kit::scene::{LoadedPart, ScreenRect};
use wgpu::{Buffer, RenderPass};

use super::pipelines::PipelineKey;
use crate::resources::Uploader;

/// The vertex buffer slots that follow a mesh's five attributes.
const INSTANCE_SLOT: usize = 5;
const INFLUENCE_SLOT: usize = 6;

/// The pipeline, buffers and scissor rectangle that a render pass has bound.
pub struct BindCache<'a> {
    pub key: Option<PipelineKey>,
    indices: Option<&'a Buffer>,
    vertices: [Option<&'a Buffer>; INFLUENCE_SLOT + 1],
    scissor: ScreenRect,
    /// The target's size, if draws are scissored.
    size: Option<[u32; 2]>,
}

impl<'a> BindCache<'a> {
    pub fn new(size: Option<[u32; 2]>) -> Self {
        Self { key: None, indices: None, vertices: Default::default(), scissor: ScreenRect::FULL, size }
    }

    /// Binds those of a part's buffers and textures that the pipeline reads.
    pub fn bind_part(&mut self, pass: &mut RenderPass, part: &'a LoadedPart<Uploader>, key: &PipelineKey) {
        let (mesh, is_first) = (&part.mesh.resource, self.indices.is_none());
        if self.indices.replace(&mesh.indices) != Some(&mesh.indices) {
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        // An opaque shadow caster reads only positions. The other slots must be bound, but to any buffer.
        if key.lighting.is_none() && !key.features.mask && !is_first {
            self.bind_vertex_buffer(pass, 0, &mesh.attributes[0]);
        } else {
            mesh.attributes.iter().enumerate().for_each(|(slot, buffer)| self.bind_vertex_buffer(pass, slot, buffer));
            pass.set_bind_group(2, &part.material.resource.bindings, &[]);
        }
        if key.skinning.is_some() {
            self.bind_vertex_buffer(pass, INFLUENCE_SLOT, &mesh.influences);
        }
    }

    pub fn bind_instances(&mut self, pass: &mut RenderPass, instances: &'a Buffer) {
        self.bind_vertex_buffer(pass, INSTANCE_SLOT, instances);
    }

    pub fn set_scissor(&mut self, pass: &mut RenderPass, scissor: ScreenRect) {
        if let Some(size) = self.size.filter(|_| std::mem::replace(&mut self.scissor, scissor) != scissor) {
            let [left, top, width, height] = scissor.pixels(size);
            pass.set_scissor_rect(left, top, width, height);
        }
    }

    fn bind_vertex_buffer(&mut self, pass: &mut RenderPass, slot: usize, buffer: &'a Buffer) {
        if self.vertices[slot].replace(buffer) != Some(buffer) {
            pass.set_vertex_buffer(slot as u32, buffer.slice(..));
        }
    }
}
