//! Putting entities somewhere else at once.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::World;
use crate::physics::Pose;
use crate::state::WorldError;

impl World {
    /// Puts an entity somewhere else at once, with the velocity that it has. It hits nothing on the
    /// way and draws no streak.
    ///
    /// The dynamic bodies that are welded to it go too. A weld that holds any of them to something that stays
    /// behind, or to the space, holds it in the new place from then on.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, rotation: DQuat) -> Result<(), WorldError> {
        self.in_space_of(id)?.teleport(id, position, rotation)
    }

    /// The same into any space. Its velocity, spin and thrust keep their numbers, so a body that was at
    /// rest is at rest there.
    pub fn teleport_to(
        &mut self,
        id: EntityId,
        space: SpaceId,
        position: DVec3,
        rotation: DQuat,
    ) -> Result<(), WorldError> {
        self.in_space_of(id)?.teleport_to(id, space, Pose { position, rotation })
    }
}
