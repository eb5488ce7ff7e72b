//! Adds bodies to regions, moves them between regions and takes them out.

use farfield_shm::wire::EntityId;

use super::RegionSync;
use crate::physics::BodyState;
use crate::state::{CellRange, ExternalForce, Joints, LiveEntity, RegionId, RegionMember, Regions, pair};

/// Takes a body out of its region, with its joints, and returns the cells that it could reach.
pub(crate) fn remove_body(regions: &mut Regions, joints: &Joints, id: EntityId) -> Option<CellRange> {
    let member = regions.members.remove(&id)?;
    for (joint, _) in joints.of(id) {
        regions.joints.remove(&joint);
    }
    let entry = regions.entry(member.region);
    entry.region.remove_body(id);
    entry.may_split = true;
    Some(member.reach)
}

impl RegionSync<'_> {
    /// Adds a body to a region, or brings it up to date there.
    pub(super) fn upsert_body(&mut self, id: EntityId, region: RegionId, reach: CellRange) {
        let Some(live @ LiveEntity { entity, solid, .. }) = self.entities.live_entity(id) else { return };
        self.regions.dormant.remove(&id);
        let before =
            self.regions.members.insert(id, RegionMember { region, reach, discontinuity: entity.discontinuity });
        let ExternalForce { force, torque } = entity.components.external_force.as_deref().copied().unwrap_or_default();
        let state = BodyState {
            blueprint: &entity.kind.blueprint,
            solid: solid.as_ref(),
            mass: solid.is_none().then(|| live.mass_properties()),
            layers: entity.layers(),
            motion: entity.motion,
            acceleration: entity.acceleration,
            force,
            torque,
            teleported: before.is_none_or(|member| member.discontinuity != entity.discontinuity),
        };
        self.regions.entry(region).region.put_body(id, &state);
        if before.is_none() {
            self.dirty_joints_and_contacts(id);
        }
    }

    /// Moves a body to another region, unless it can stay dormant. Its joints follow before the step.
    pub(super) fn move_body(&mut self, id: EntityId, to: RegionId) {
        let Some(reach) = remove_body(self.regions, &self.globals.joints, id) else { return };
        if self.can_be_dormant(id) {
            self.regions.dormant.insert(id);
        } else {
            self.upsert_body(id, to, reach);
        }
    }

    /// Marks an entity's joints to be made again, and its contact pairs to be looked at after the step.
    pub(super) fn dirty_joints_and_contacts(&mut self, id: EntityId) {
        self.dirty_joints.extend(self.globals.joints.of(id).map(|(joint, _)| joint));
        self.regions.dirty_pairs.extend(self.contacts.of(id).map(|(other, _)| pair(id, other)));
    }
}
