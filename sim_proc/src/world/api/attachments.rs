//! Attaching one entity to another.

use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::World;
use crate::physics::Pose;
use crate::state::WorldError;
use crate::systems::{attachments, teleport};

impl World {
    /// Attaches an entity to a `parent`, where it now is. From then on it keeps that place on its parent in every
    /// packet, in any space and at any warp. It adds no mass, and doesn't collide with its parent.
    ///
    /// Its body must be kinematic or none, or fixed with nothing to collide. [Teleporting](Self::teleport) it gives it
    /// another place on its parent.
    pub fn attach(&mut self, id: EntityId, parent: EntityId) -> Result<(), WorldError> {
        self.attach_with(id, parent, None)
    }

    /// The same, at a position and with a rotation in the parent's own axes.
    pub fn attach_at(
        &mut self,
        id: EntityId,
        parent: EntityId,
        position: DVec3,
        rotation: DQuat,
    ) -> Result<(), WorldError> {
        teleport::check_pose(Pose { position, rotation })?;
        self.attach_with(id, parent, Some(Pose { position, rotation: rotation.normalize() }))
    }

    fn attach_with(&mut self, id: EntityId, parent: EntityId, local: Option<Pose>) -> Result<(), WorldError> {
        self.with_live([id, parent], |world| {
            attachments::attach(&world.globals, &mut world.entities, id, parent, local)?;
            world.space_update().move_onto_parent(id);
            Ok(())
        })
    }

    /// Lets go of an entity, if it is attached. It keeps the velocity that it had on its parent.
    pub fn detach(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.edit_entity(id, |entity| entity.components.attached = None)
    }
}
