//! The stores that continuous collision detection uses.

use crate::content::Levels;
use crate::state::{ContactSet, Entities, FrozenEntities, Globals, Regions, WorldConfig};
use crate::systems::activation::Activator;

/// A hit may thaw its target, and break welds.
pub(crate) struct Ccd<'a> {
    pub config: &'a WorldConfig,
    pub levels: &'a Levels,
    pub regions: &'a Regions,
    pub globals: &'a mut Globals,
    pub entities: &'a mut Entities,
    pub contacts: &'a mut ContactSet,
    pub frozen: &'a mut FrozenEntities,
}

impl Ccd<'_> {
    /// The length of the tick.
    pub(super) fn seconds(&self) -> f64 {
        self.config.tick_seconds()
    }

    pub(super) fn activator(&mut self) -> Activator<'_> {
        let Self { config, levels, globals, entities, contacts, frozen, .. } = self;
        Activator { config, levels, globals, entities, contacts, frozen }
    }
}
