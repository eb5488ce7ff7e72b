//! Steps the solver of every region that has something awake.

use glam::DVec3;

use crate::physics::{JointId, Region};
use crate::state::{RegionId, Regions, pair};

/// What a step leaves to be read back.
#[derive(Default)]
pub(crate) struct StepResults {
    pub stepped: Vec<RegionId>,
    /// The joints whose angles have changed by enough to be recorded.
    pub turned_joints: Vec<(JointId, f64)>,
    /// The joints that broke, each with its force and torque.
    pub broken_joints: Vec<(JointId, [DVec3; 2])>,
}

pub(crate) fn step(regions: &mut Regions) -> StepResults {
    regions.saved_loads.clear();
    let active = regions.all.iter_mut().filter(|(_, entry)| entry.region.needs_step());
    let (stepped, mut active): (Vec<_>, Vec<_>) = active.map(|(&id, entry)| (id, &mut entry.region)).unzip();
    Region::step_all(&mut active);

    let mut results = StepResults { stepped, ..StepResults::default() };
    for region in active {
        results.broken_joints.extend(region.take_broken_joints());
        results.turned_joints.extend(region.take_turned_joints());
        regions.left_out += region.take_left_out();
        regions.dirty_pairs.extend(region.take_changed_pairs().map(|(a, b)| pair(a, b)));
    }
    results
}
