//! Stepping regions, and what they report afterwards.

use farfield_shm::wire::EntityId;
use glam::DVec3;
use rayon::prelude::*;

use super::{MovedPart, Region, Touch};

impl Region {
    /// Whether a step would change anything.
    pub fn needs_step(&self) -> bool {
        self.disturbed || self.scene.awake_bodies() > 0
    }

    /// Gives each dynamic body that is awake an acceleration besides the region's gravity, which doesn't keep it awake.
    pub fn set_accelerations(&mut self, mut acceleration_of: impl FnMut(EntityId) -> Option<DVec3>) {
        self.scene.set_accelerations(|tag| acceleration_of(EntityId(tag)).unwrap_or_default());
    }

    /// Removes what [`set_accelerations`](Self::set_accelerations) gave.
    pub fn clear_accelerations(&mut self) {
        self.scene.clear_accelerations();
    }

    /// Steps each region once, on the threads of the current rayon pool. No result depends on which thread does what.
    pub fn step_all(regions: &mut [&mut Self]) {
        regions.par_iter_mut().for_each(|region| {
            region.disturbed = false;
            region.scene.tick();
            let speeds = region.scene.moved_parts().iter().map(|moved| moved.motion.velocity.length_squared());
            region.top_speed_squared = speeds.fold(0.0, f64::max);
        });
    }

    /// Takes the bodies that the last step simulated.
    pub fn take_moved(&mut self) -> Vec<MovedPart> {
        std::mem::take(self.scene.moved_parts())
    }

    /// Gives back what [`take_moved`](Self::take_moved) took, for the next step to fill.
    pub fn recycle(&mut self, mut moved: Vec<MovedPart>) {
        moved.clear();
        *self.scene.moved_parts() = moved;
    }

    /// Takes the pairs whose touching may have changed. Their order means nothing.
    pub fn take_changed_pairs(&mut self) -> impl Iterator<Item = (EntityId, EntityId)> {
        self.scene.take_changed().map(|[a, b]| (EntityId(a), EntityId(b)))
    }

    /// Takes the count of the contacts that were left out, past the solver's limits.
    pub fn take_left_out(&mut self) -> u64 {
        self.scene.take_left_out()
    }

    /// How the member `id` touches `other`, if it does. Of two members only one knows, so both must be asked.
    pub fn touch(&self, id: EntityId, other: EntityId) -> Option<Touch> {
        self.scene.touch(*self.bodies.get(&id)?, other.0)
    }
}
