//! Stepping regions, and what they report afterwards.

use farfield_shm::wire::EntityId;
use farfield_solver::Load;
use glam::DVec3;

use super::{MovedPart, ProxyKey, Region, StepView, Touch, entity_of_tag};

impl Region {
    /// Whether a step would change anything.
    pub fn needs_step(&self) -> bool {
        self.disturbed || self.scene.awake_bodies() > 0
    }

    /// Gives each dynamic body that is awake an acceleration besides the region's gravity, and a torque. They don't keep
    /// it awake.
    pub fn set_accelerations(&mut self, mut acceleration_of: impl FnMut(EntityId) -> Option<[DVec3; 2]>) {
        let (bodies, has_proxies) = (&self.bodies, !self.proxies.is_empty());
        let member = |tag| Some(EntityId(tag)).filter(|id| !has_proxies || bodies.contains_key(id));
        self.scene.set_accelerations(|tag| member(tag).and_then(&mut acceleration_of).unwrap_or_default());
    }

    /// Wakes a member. If it is awake already, that doesn't delay its sleep.
    pub fn wake(&mut self, id: EntityId) {
        self.bodies.get(&id).into_iter().for_each(|&part| self.scene.wake_part(part));
    }

    /// Removes what [`set_accelerations`](Self::set_accelerations) gave.
    pub fn clear_accelerations(&mut self) {
        self.scene.clear_accelerations();
    }

    /// One member of each rigid body that the next step will simulate.
    pub fn awake_bodies(&mut self) -> Vec<EntityId> {
        let tags = Vec::from_iter(self.scene.awake_tags());
        tags.into_iter().filter(|&tag| self.is_member(tag)).map(EntityId).collect()
    }

    /// Runs one tick, with the loads that `loads_of` gives for each of its steps. That is told the seconds before the step,
    /// and the step's own. It may look for ground only if it `has_wheels`.
    pub fn step(&mut self, has_wheels: bool, mut loads_of: impl FnMut(StepView<'_>, [f64; 2]) -> Vec<Load>) {
        self.disturbed = false;
        let bodies = &self.bodies;
        self.scene.tick_with_loads(has_wheels, |scene, times| loads_of(StepView { scene, bodies }, times));
        let speeds = self.scene.moved_parts().iter().map(|moved| moved.motion.velocity.length_squared());
        self.top_speed_squared = speeds.fold(0.0, f64::max);
    }

    /// Takes the bodies that the last step simulated.
    pub fn take_moved(&mut self) -> Vec<MovedPart> {
        let mut moved = std::mem::take(self.scene.moved_parts());
        if !self.proxies.is_empty() {
            moved.retain(|part| self.is_member(part.tag));
        }
        moved
    }

    /// Gives back what [`take_moved`](Self::take_moved) took, for the next step to fill.
    pub fn recycle(&mut self, mut moved: Vec<MovedPart>) {
        moved.clear();
        *self.scene.moved_parts() = moved;
    }

    /// Takes the pairs whose touching may have changed. Their order means nothing.
    pub fn take_changed_pairs(&mut self) -> impl Iterator<Item = (EntityId, EntityId)> {
        self.scene.take_changed().map(|[a, b]| (entity_of_tag(a), entity_of_tag(b))).filter(|(a, b)| a != b)
    }

    /// Takes the count of the contacts that were left out, past the solver's limits.
    pub fn take_left_out(&mut self) -> u64 {
        self.scene.take_left_out()
    }

    /// How a member or a proxy `id` touches `other`, if it does. Of two such only one knows, so both must be asked.
    pub fn touch(&self, id: EntityId, other: EntityId) -> Option<Touch> {
        let own = self.bodies.get(&id).copied().or_else(|| Some(self.proxy_of(id.0)?.1.part))?;
        let other_lands = self.proxies().take_while(|_| other == EntityId::NONE).map(ProxyKey::tag);
        let mut tags = Vec::from_iter(other_lands.filter(|&tag| entity_of_tag(tag) == other));
        tags.dedup();
        self.scene.touch(own, other.0).or_else(|| tags.into_iter().find_map(|tag| self.scene.touch(own, tag)))
    }
}
