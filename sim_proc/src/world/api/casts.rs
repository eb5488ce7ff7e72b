//! Raycasts and shape casts.

use glam::DQuat;

use super::World;
use crate::content::Shape;
use crate::state::WorldError;
use crate::systems::casts::{Hit, Ray};

impl World {
    /// Raycast: returns the first hit among terrain and solid entities, live or frozen, in every space along its way. It
    /// passes through sensors, and waits for any cell that is not in memory.
    ///
    /// It changes nothing in the world, and takes `&mut` only to bring the spatial index up to date.
    pub fn cast_ray(&mut self, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.caster().cast_ray(ray).map_err(|error| self.refusal(error))
    }

    /// Shape cast: returns the first hit of a shape whose origin is swept along a ray.
    pub fn cast_shape(&mut self, shape: &Shape, rotation: DQuat, ray: Ray) -> Result<Option<Hit>, WorldError> {
        self.caster().cast_shape(shape, rotation, ray).map_err(|error| self.refusal(error))
    }
}
