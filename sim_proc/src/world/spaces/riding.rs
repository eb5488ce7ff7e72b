//! Spaces that ride an entity, as a ship's interior rides its hull.

use farfield_shm::coords::{GridPosition, Placement, SpaceId};
use farfield_shm::wire::EntityId;

use super::node::Course;
use crate::world::{World, WorldError};

impl World {
    /// Where an entity's origin is and how that moves, as a space that rides it is placed.
    pub(super) fn placement_of(&self, id: EntityId) -> Option<Placement> {
        let resident = self.live.resident(id)?;
        let motion = resident.entity.motion;
        let centre = resident.solid.as_ref().map_or(motion.pose.position, |solid| solid.centre_of_mass(motion.pose));
        Some(Placement {
            origin: GridPosition::default().moved(motion.pose.position, self.settings().cell_size)?,
            rotation: motion.pose.rotation,
            velocity: motion.velocity + motion.spin.cross(motion.pose.position - centre),
            spin: motion.spin,
        })
    }

    /// Makes the space that rides `hull`, if any does, a child of the space that the hull is about to
    /// be put in.
    pub(in crate::world) fn reparent_rider(&mut self, hull: EntityId, to: SpaceId) -> Result<(), WorldError> {
        let Some(rider) = self.state.spaces.riding(hull).filter(|&rider| self.state.spaces[rider].parent != to) else {
            return Ok(());
        };
        let is_outside = self.state.spaces.lineage(to).all(|around| around != rider);
        WorldError::unless(is_outside, "an entity can't be put inside the space that rides it")?;
        Ok(self.spaces_mut().reparent(rider, to)?)
    }

    /// Brings the space that rides `hull`, if any does, to where that has been put. Nothing in it feels this.
    pub(in crate::world) fn carry_rider(&mut self, hull: EntityId, is_jump: bool) {
        let Some((rider, placement)) = self.state.spaces.riding(hull).zip(self.placement_of(hull)) else { return };
        self.spaces_mut().edit(rider, |node| {
            (node.placement, node.discontinuity) = (placement, node.discontinuity.wrapping_add(is_jump.into()));
        });
    }

    /// Lets the space that rides `hull`, if any does, go on by itself.
    pub(in crate::world) fn release_rider(&mut self, hull: EntityId) {
        let Some(rider) = self.state.spaces.riding(hull) else { return };
        let (spaces, node) = (&self.state.spaces, &self.state.spaces[rider]);
        let fall = spaces.fall(node.parent, node.placement);
        let primary = (node.parent, fall.gm);
        self.spaces_mut().edit(rider, |node| (node.course, node.primary) = (Course::Fall(fall), primary));
    }

    /// Moves each riding space with its hull, and notes the acceleration that the next tick will feel.
    pub(in crate::world) fn follow_hulls(&mut self) {
        for hull in self.state.spaces.hulls().collect::<Vec<_>>() {
            self.carry_rider(hull, false);
        }
    }
}
