//! Accelerations that last one step, and that keep no body awake.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::Region;

impl Region {
    /// Gives each dynamic body that is awake an acceleration for the next step, in order of id.
    pub fn pull(&mut self, mut acceleration_of: impl FnMut(EntityId) -> Option<DVec3>) {
        for (&id, &handle) in &self.bodies {
            let body = &self.rapier.bodies[handle];
            if let Some(acceleration) =
                (body.is_dynamic() && !body.is_sleeping()).then(|| acceleration_of(id)).flatten()
            {
                let body = &mut self.rapier.bodies[handle];
                self.pulled.push((handle, body.user_force()));
                body.add_force(acceleration * body.mass(), false);
            }
        }
    }

    /// Gives the bodies that were pulled the forces that they had.
    pub(super) fn release(&mut self) {
        for (handle, force) in self.pulled.drain(..) {
            if let Some(body) = self.rapier.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.add_force(force, false);
            }
        }
    }
}
