//! The stores that the systems of spaces use, and the queries that several of them make.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use crate::content::Levels;
use crate::state::{ContactSet, Entities, FrozenEntities, Globals, LiveEntity, Regions, WorldConfig};
use crate::systems::activation;

pub(crate) struct SpaceUpdate<'a> {
    pub config: &'a WorldConfig,
    pub contacts: &'a ContactSet,
    pub frozen: &'a FrozenEntities,
    pub levels: &'a Levels,
    pub regions: &'a Regions,
    pub globals: &'a mut Globals,
    pub entities: &'a mut Entities,
    /// Only the tests' oracle does without automatic spaces.
    pub makes_spaces: bool,
}

impl SpaceUpdate<'_> {
    /// The time on the spaces' clock, in seconds.
    pub fn now(&self) -> f64 {
        self.globals.spaces.clock().now
    }

    pub fn is_warping(&self) -> bool {
        self.globals.spaces.clock().warp != 1.0
    }

    /// The distance from a space's origin to the highest point of the planet that is there, or 0.
    pub fn surface_radius(&self, space: SpaceId) -> f64 {
        let highest = self.frozen.procgen(space).land.as_ref().map_or(0.0, |land| land.ceiling());
        highest.max(self.globals.spaces[space].core_radius)
    }

    /// Whether an observer is near enough to keep an entity live.
    pub fn is_observed(&self, live: &LiveEntity) -> bool {
        self.globals.live_area.covers(live.home, &self.config.settings)
    }

    /// The observers, and the entities that spaces are attached to, in order of id.
    pub(super) fn ships(&self) -> Vec<EntityId> {
        let observers = activation::observers(self.globals, self.entities, self.frozen).map(|entity| entity.id);
        let mut ships: Vec<_> = observers.chain(self.globals.spaces.hulls()).collect();
        ships.sort_unstable();
        ships.dedup();
        ships
    }
}
