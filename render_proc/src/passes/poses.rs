//! The joints of the instances that play clips, as the vertex shader reads them.

use farfield_shm::kit::scene::{DrawList, Moment, Run};
use glam::{Mat4, Vec4};

use super::Uploader;
use crate::limits::MAX_FRAME_JOINTS;

#[derive(Default)]
pub struct Poses {
    /// The rows of each joint's `model_from_mesh`, instance after instance.
    pub joints: Vec<[Vec4; 3]>,
    /// The instances that were left at rest for want of room.
    pub omitted: u64,
    matrices: Vec<Mat4>,
}

impl Poses {
    pub fn clear(&mut self) {
        self.joints.clear();
        self.omitted = 0;
    }

    /// Poses all of a run's instances, if any of them plays. Returns where the joints of the frame's
    /// instance 0 would start, which wraps, since the shader counts on from there by instance.
    pub fn add(&mut self, moment: &Moment<Uploader>, list: &DrawList<Uploader>, run: &Run<Uploader>) -> Option<u32> {
        let rig = &run.model.rig;
        if run.still.is_some() || rig.joints.is_empty() {
            return None;
        }
        let span = list.span(run);
        let instances = &list.moving[span.start as usize..span.end as usize];
        instances.iter().find(|instance| moment.playing(instance.id).next().is_some())?;
        let first = self.joints.len();
        if first + instances.len() * rig.joints.len() > MAX_FRAME_JOINTS {
            self.omitted += instances.len() as u64;
            return None;
        }
        for instance in instances {
            rig.pose(moment.playing(instance.id), &mut self.matrices);
            self.joints.extend(self.matrices.drain(..).map(|matrix| [0, 1, 2].map(|row| matrix.row(row))));
        }
        Some((first as u32).wrapping_sub(span.start.wrapping_mul(rig.joints.len() as u32)))
    }
}
