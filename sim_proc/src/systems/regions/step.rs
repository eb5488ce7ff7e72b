//! Steps the solver of every region that has something awake.

use glam::DVec3;
use rayon::prelude::*;

use crate::physics::{JointId, Region};
use crate::state::{ComponentType, RegionId, Regions, pair};
use crate::systems::fluids::Fluids;
use crate::systems::vehicles::{EquipmentUpdate, LoadedBody};

/// What a step leaves to be read back.
#[derive(Default)]
pub(crate) struct StepResults {
    pub stepped: Vec<RegionId>,
    /// The joints whose angles have changed by enough to be recorded.
    pub turned_joints: Vec<(JointId, f64)>,
    /// The joints that broke, each with its force and torque.
    pub broken_joints: Vec<(JointId, [DVec3; 2])>,
    pub equipment: Vec<EquipmentUpdate>,
}

/// The fewest bodies whose loads are worth handing to another thread.
const MIN_CHUNK: usize = 32;

/// Steps the regions on the threads of the current rayon pool. No result depends on which thread does what.
pub(crate) fn step(regions: &mut Regions, fluids: &Fluids<'_>, seconds: f64) -> StepResults {
    regions.saved_loads.clear();
    let active = regions.all.iter_mut().filter(|(_, entry)| entry.region.needs_step());
    let (stepped, mut active): (Vec<_>, Vec<_>) = active.map(|(&id, entry)| (id, &mut entry.region)).unzip();
    let has_any = !regions.guests.is_empty() || fluids.entities.with(ComponentType::Equipment).len() > 0;
    let step = |(region, &(frame, _)): (&mut &mut Region, &RegionId)| {
        let awake = if has_any || fluids.may_reach(frame) { region.awake_bodies() } else { Vec::new() };
        let loaded =
            awake.par_iter().with_min_len(MIN_CHUNK).filter_map(|&id| LoadedBody::of(fluids, id, frame, seconds));
        step_with_loads(region, loaded.collect())
    };
    let equipment = active.par_iter_mut().zip(&stepped).flat_map_iter(step).collect();

    let mut results = StepResults { stepped, equipment, ..StepResults::default() };
    for region in active {
        results.broken_joints.extend(region.take_broken_joints());
        results.turned_joints.extend(region.take_turned_joints());
        regions.left_out += region.take_left_out();
        regions.dirty_pairs.extend(region.take_changed_pairs().map(|(a, b)| pair(a, b)));
    }
    results
}

fn step_with_loads(region: &mut Region, mut bodies: Vec<LoadedBody<'_>>) -> Vec<EquipmentUpdate> {
    // The solver may have several bodies for parts that are welded to something immovable.
    bodies.sort_by_key(|body| body.leader);
    bodies.dedup_by_key(|body| body.leader);
    region.step(bodies.iter().any(LoadedBody::has_wheels), |view, times| {
        let loads_of = |chunk: &mut [LoadedBody<'_>]| {
            let mut loads = Vec::with_capacity(chunk.len());
            chunk.iter_mut().for_each(|body| body.add_loads(view, times, &mut loads));
            loads
        };
        bodies.par_chunks_mut(MIN_CHUNK).map(loads_of).collect::<Vec<_>>().concat()
    });
    bodies.into_iter().flat_map(LoadedBody::finish).collect()
}
