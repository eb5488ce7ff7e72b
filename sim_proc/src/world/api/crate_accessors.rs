//! What the streamer, the publisher and the host ask of a world. They also read its crate-visible stores directly.

use std::time::Duration;

use super::World;
use crate::state::Entity;
use crate::systems::activation;

impl World {
    /// The name and the duration of each stage of the last tick, in order.
    pub(crate) fn stage_times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.stage_times.iter().copied()
    }

    /// The entities that keep the world live around them.
    pub(crate) fn observers(&self) -> impl Iterator<Item = &Entity> {
        activation::observers(&self.globals, &self.entities, &self.frozen)
    }

    /// Roughly the memory that the live entities take, with their share of the solver's.
    pub(crate) fn live_bytes(&self) -> u64 {
        const ENTITY_BYTES: u64 = 700;
        const BODY_BYTES: u64 = 3_000;
        self.entities.len() as u64 * ENTITY_BYTES + self.regions.bodies() as u64 * BODY_BYTES
    }
}
