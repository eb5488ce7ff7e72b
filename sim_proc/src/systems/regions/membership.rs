//! Adds bodies to regions, moves them between regions and takes them out.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{RegionSync, swept_bounds};
use crate::physics::{BodyState, entity_of_tag};
use crate::state::{CellRange, Entity, ExternalForce, Joints, LiveEntity, RegionId, RegionMember, Regions, pair};
use crate::systems::frames;

/// Takes a body out of its region, with its joints, and returns the cells that it could reach.
pub(crate) fn remove_body(regions: &mut Regions, joints: &Joints, id: EntityId) -> Option<CellRange> {
    let member = regions.members.remove(&id)?;
    regions.guests.remove(&id);
    for (joint, _) in joints.of(id) {
        regions.joints.remove(&joint);
    }
    let entry = regions.entry(member.region);
    entry.region.remove_body(id);
    entry.may_split = true;
    for joint in entry.region.take_unanchored_joints() {
        regions.joints.remove(&joint);
        regions.unanchored_joints.insert(joint);
    }
    Some(member.reach)
}

impl RegionSync<'_> {
    /// Adds a body to a region, or brings it up to date there.
    pub(super) fn upsert_body(&mut self, id: EntityId, region: RegionId, reach: CellRange) {
        let Some(live @ LiveEntity { entity, solid, .. }) = self.entities.live_entity(id) else { return };
        self.regions.dormant.remove(&id);
        let (spaces, frame) = (&self.globals.spaces, region.0);
        let home_frame = frames::home_frame(spaces, self.entities, entity.space);
        let before = self
            .regions
            .members
            .insert(id, RegionMember { region, home_frame, reach, discontinuity: entity.discontinuity });
        let ExternalForce { force, torque } = entity.components.external_force.as_deref().copied().unwrap_or_default();
        let mut state = BodyState {
            blueprint: &entity.kind.blueprint,
            solid: solid.as_ref(),
            mass: solid.is_none().then(|| live.mass_properties()),
            layers: entity.layers(),
            exclusions: frames::exclusions(spaces, self.entities, entity.space, entity.parent(), entity.is_dynamic()),
            motion: entity.motion,
            acceleration: entity.acceleration,
            force,
            torque,
            teleported: before.is_none_or(|member| member.discontinuity != entity.discontinuity),
        };
        // A character's body is a tick behind its ground, and would hold that down as it rose.
        let ground = entity.ground_contact().map(|it| entity_of_tag(it.ground.0));
        if let Some(ground) = ground.filter(|&id| self.entities.get(id).is_some_and(Entity::is_dynamic)) {
            state.exclusions.get_or_insert_default().rides.push(ground.0);
        }
        let is_character = entity.components.character.is_some();
        if entity.space == frame {
            self.regions.guests.remove(&id);
            if is_character && state.teleported && before.is_some() {
                (state.motion.velocity, state.motion.spin) = (DVec3::ZERO, DVec3::ZERO);
            }
        } else {
            self.regions.guests.insert(id);
            // A character's body follows a tick behind in its own space, and must keep up with that space itself.
            let lag = if is_character { entity.motion.velocity * self.config.tick_seconds() } else { DVec3::ZERO };
            state.motion.pose.position -= lag;
            let relation = spaces.relate(entity.space, frame);
            state.motion = state.motion.converted(&relation, live.centre() - lag);
            // Its thrust turns with its space, so it is given with the space's field.
            (state.acceleration, state.teleported) = (DVec3::ZERO, true);
            (state.force, state.torque) = (relation.direction(force), relation.direction(torque));
        }
        self.regions.entry(region).region.put_body(id, state);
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

    /// The cells of `frame` that a body could reach, if it is one that can move.
    pub(super) fn reach_in(&self, id: EntityId, frame: SpaceId) -> Option<CellRange> {
        let (spaces, live) = (&self.globals.spaces, self.entities.live_entity(id).filter(|it| it.entity.is_movable())?);
        Some(swept_bounds::swept_cells(self.config, spaces, live, frame, &frames::motion_in(spaces, live, frame)))
    }

    /// Marks an entity's joints to be made again, and its contact pairs to be looked at after the step.
    pub(super) fn dirty_joints_and_contacts(&mut self, id: EntityId) {
        self.dirty_joints.extend(self.globals.joints.of(id).map(|(joint, _)| joint));
        self.regions.dirty_pairs.extend(self.contacts.of(id).map(|(other, _)| pair(id, other)));
    }
}
