//! The atmosphere, spheroid and starfield sections of a packet.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{AirShape, Encoder, Spheroid, Starfield};

use crate::world::World;

pub(super) fn encode(world: &World, encoder: &mut Encoder) {
    let settings = world.settings();
    let flat = settings.atmosphere.map(|air| match air.level {
        Some(level) => air.record(SpaceId::default(), AirShape::FLAT, level),
        None => air.record(SpaceId::default(), AirShape::BACKDROP, 0.0),
    });
    let planetary =
        world.config.procgen.iter().filter_map(|(&space, procgen)| Some(procgen.planet.as_ref()?.air(space)));
    let atmospheres = flat.into_iter().chain(planetary);
    encoder.reserve(atmospheres.clone().count()).iter_mut().zip(atmospheres).for_each(|(slot, air)| *slot = air);
    let flattened = world.config.procgen.iter().filter_map(|(&space, procgen)| {
        Some(Spheroid { space, reserved: 0, flattening: procgen.planet.as_ref()?.flattening })
            .filter(|it| it.flattening > 0.0)
    });
    encoder.reserve(flattened.clone().count()).iter_mut().zip(flattened).for_each(|(slot, figure)| *slot = figure);
    encoder.section((settings.stars > 0.0).then_some(Starfield { brightness: settings.stars }).as_slice());
}
