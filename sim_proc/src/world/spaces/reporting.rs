//! Entities as those outside see them, who know only the spaces that have names.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::physics::{Motion, Pose};
use crate::world::{EntityView, World};

/// An entity in the nearest declared space.
pub(crate) struct Reported {
    pub space: SpaceId,
    pub motion: Motion,
    pub acceleration: DVec3,
}

impl World {
    pub(crate) fn reported(&self, EntityView { entity, .. }: EntityView<'_>) -> Reported {
        let (space, Motion { pose, velocity, spin }) = (self.state.spaces.declared(entity.space), entity.motion);
        if space == entity.space {
            return Reported { space, motion: entity.motion, acceleration: entity.acceleration };
        }
        let relation = self.state.spaces.relate(entity.space, space);
        let motion = Motion {
            pose: Pose { position: relation.position(pose.position), rotation: relation.rotation * pose.rotation },
            velocity: relation.velocity_at(pose.position, velocity),
            spin: relation.spin_of(spin),
        };
        Reported { space, motion, acceleration: relation.direction(entity.acceleration) }
    }

    /// The name of the nearest declared space.
    pub(crate) fn reported_name(&self, space: SpaceId) -> &str {
        let declared = self.declared(space).and_then(|declared| self.space(declared));
        declared.and_then(|space| space.name()).unwrap_or_default()
    }

    /// Gives an entity that has just been teleported the motion that it was reported with.
    pub(crate) fn set_motion(&mut self, id: EntityId, velocity: DVec3, spin: DVec3, acceleration: DVec3) {
        self.live.edit(id, |entity, _| {
            (entity.motion.velocity, entity.motion.spin, entity.acceleration) = (velocity, spin, acceleration)
        });
        self.carry_rider(id, false);
        let (Some(assembly), Some(resident)) = (self.welded_assembly(id), self.live.resident(id)) else { return };
        let origin = resident.centre();
        self.stir_assembly(&assembly, |motion, centre| {
            (motion.velocity, motion.spin) = (velocity + spin.cross(centre - origin), spin);
        });
        assembly.parts.into_iter().for_each(|part| self.carry_rider(part, false));
    }

    /// The space that what is at `position` in `space` is simulated in: one that the engine made there, or
    /// else `space` itself.
    pub(crate) fn made_space_at(&self, space: SpaceId, position: DVec3) -> SpaceId {
        let spaces = &self.state.spaces;
        let made = spaces.children(space).filter(|&child| spaces[child].is_made() && self.live.has_any_in(child));
        let distances = made.map(|child| (spaces.origin_in(child, space).0.distance(position), child));
        let holding = distances.filter(|&(metres, child)| metres < spaces[child].rules.radius);
        holding.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(space, |(_, child)| child)
    }
}
