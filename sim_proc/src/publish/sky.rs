//! A packet's air and stars.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{AirShape, Encoder, Starfield};

use crate::world::World;

/// How many sections [`encode`] adds, at most.
pub(super) const SECTIONS: usize = 2;

pub(super) fn encode(world: &World, encoder: &mut Encoder) {
    let settings = world.settings();
    let flat = settings.atmosphere.map(|air| match air.level {
        Some(level) => air.record(SpaceId::default(), AirShape::FLAT, level),
        None => air.record(SpaceId::default(), AirShape::BACKDROP, 0.0),
    });
    let round = world.stage.recipes.iter().filter_map(|(&space, recipe)| Some(recipe.planet.as_ref()?.air(space)));
    let airs = flat.into_iter().chain(round);
    encoder.reserve(airs.clone().count()).iter_mut().zip(airs).for_each(|(slot, air)| *slot = air);
    encoder.section((settings.stars > 0.0).then_some(Starfield { brightness: settings.stars }).as_slice());
}
