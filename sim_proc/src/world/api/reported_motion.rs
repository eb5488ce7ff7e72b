//! Entities as clients see them. Clients know only the declared spaces, and never the automatic ones.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{EntityView, World};
use crate::physics::{Motion, Pose};
use crate::state::Globals;
use crate::systems::assemblies::Assembly;
use crate::systems::attached_spaces;

/// An entity's state, converted to the nearest declared space.
pub(crate) struct Reported {
    pub space: SpaceId,
    pub motion: Motion,
    pub acceleration: DVec3,
}

impl World {
    pub(crate) fn reported(&self, EntityView { entity, .. }: EntityView<'_>) -> Reported {
        let (space, Motion { pose, velocity, spin }) = (self.globals.spaces.declared(entity.space), entity.motion);
        if space == entity.space {
            return Reported { space, motion: entity.motion, acceleration: entity.acceleration };
        }
        let relation = self.globals.spaces.relate(entity.space, space);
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
        let Self { entities, globals: Globals { spaces, joints, .. }, .. } = self;
        entities.edit(id, |entity| {
            (entity.motion.velocity, entity.motion.spin, entity.acceleration) = (velocity, spin, acceleration)
        });
        attached_spaces::move_to_hull(spaces, entities, id, false);
        let Some(assembly) = Assembly::of_welded(entities, joints, id) else { return };
        let Some(origin) = entities.live_entity(id).map(|live| live.centre()) else { return };
        assembly.set_velocity(entities, origin, velocity, spin);
        assembly.parts.into_iter().for_each(|part| attached_spaces::move_to_hull(spaces, entities, part, false));
    }

    /// The space in which bodies at `position` in `space` are simulated: an automatic space there, or else `space`.
    pub(crate) fn automatic_space_at(&self, space: SpaceId, position: DVec3) -> SpaceId {
        let spaces = &self.globals.spaces;
        let automatic =
            spaces.children(space).filter(|&child| spaces[child].is_automatic() && self.entities.has_any_in(child));
        let distances = automatic.map(|child| (spaces.origin_in(child, space).0.distance(position), child));
        let holding = distances.filter(|&(metres, child)| metres < spaces[child].config.radius);
        holding.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(space, |(_, child)| child)
    }
}
