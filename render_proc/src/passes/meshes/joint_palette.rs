//! Computes the skinning matrices of animated instances, for the vertex shader.

use farfield_shm::kit::scene::{DrawBatch, DrawList, InterpolatedScene};
use glam::{Mat4, Vec4};

use crate::limits::MAX_FRAME_JOINTS;
use crate::resources::Uploader;

/// The joint matrices of every animated instance in one frame.
#[derive(Default)]
pub struct JointPalette {
    /// The rows of each joint's `model_from_mesh`, grouped by instance.
    pub joints: Vec<[Vec4; 3]>,
    /// The number of instances left in their rest pose because the palette was full.
    pub omitted: u64,
    matrices: Vec<Mat4>,
}

impl JointPalette {
    pub fn clear(&mut self) {
        self.joints.clear();
        self.omitted = 0;
    }

    /// Poses all of a batch's instances, if any of them is animated. Returns the index at which the joints of
    /// instance 0 would start. That may wrap, since the shader adds an offset for each instance index.
    pub fn add(
        &mut self,
        scene: &InterpolatedScene<Uploader>,
        list: &DrawList<Uploader>,
        batch: &DrawBatch<Uploader>,
    ) -> Option<u32> {
        let rig = &batch.model.rig;
        if batch.static_instances.is_some() || rig.joints.is_empty() {
            return None;
        }
        let span = list.span(batch);
        let instances = &list.moving[span.start as usize..span.end as usize];
        instances.iter().find(|instance| scene.playing(instance.id).next().is_some())?;
        let first = self.joints.len();
        if first + instances.len() * rig.joints.len() > MAX_FRAME_JOINTS {
            self.omitted += instances.len() as u64;
            return None;
        }
        for instance in instances {
            rig.pose(scene.playing(instance.id), &mut self.matrices);
            self.joints.extend(self.matrices.drain(..).map(|matrix| [0, 1, 2].map(|row| matrix.row(row))));
        }
        Some((first as u32).wrapping_sub(span.start.wrapping_mul(rig.joints.len() as u32)))
    }
}
