//! The stores that the systems of spaces use, and the queries that several of them make.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use crate::content::Levels;
use crate::state::{ComponentType, ContactSet, Entities, FrozenEntities, Globals, LiveEntity, Regions, WorldConfig};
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

    /// The distance from a space's origin within which nothing orbits, or 0: to the highest point of the planet that
    /// is there, or to where its air is thick enough to fly in.
    pub fn surface_radius(&self, space: SpaceId) -> f64 {
        let highest = self.frozen.procgen(space).land.as_ref().map_or(0.0, |land| land.ceiling());
        let node = &self.globals.spaces[space];
        let air = node.config.air.as_ref().filter(|_| node.config.planet_radius > 0.0);
        highest.max(node.core_radius).max(air.map_or(0.0, |air| node.config.planet_radius + air.entry_height()))
    }

    /// Whether a space has air or water that isn't around a planet of its own, and so may be anywhere in it.
    pub fn has_flat_fluid(&self, space: SpaceId) -> bool {
        let spaces = &self.globals.spaces;
        let has_air = spaces.air_around(space).is_some_and(|(owner, air)| {
            air.top() > f64::MIN && (owner != space || spaces[space].config.planet_radius == 0.0)
        });
        let mut boxes = self.entities.with(ComponentType::Water).filter_map(|id| self.entities.get(id));
        has_air
            || (spaces[space].config.gm == 0.0
                && boxes.any(|it| spaces.fluid_lineage(space).any(|own| own == it.space)))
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
