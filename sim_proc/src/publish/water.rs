//! The water section of a packet.

use farfield_shm::coords::{SpaceId, WorldPosition};
use farfield_shm::wire::{self, Encoder, WaterShape};
use glam::{DVec3, Quat};

use crate::content::{Shape, Water};
use crate::state::ComponentType;
use crate::world::World;

pub(super) fn encode(world: &World, encoder: &mut Encoder) {
    let size = world.settings().cell_size;
    let record = |space: SpaceId, shape: WaterShape, position: DVec3, Water { color, visibility, waves, .. }: Water| {
        let (cell, rotation) = (size.cell_of(WorldPosition(position)), Quat::IDENTITY.to_array());
        let offset = position - size.corner(cell).0;
        wire::Water { cell, space, shape, offset, rotation, color, visibility, waves, ..wire::Water::default() }
    };
    let seas = world.config.procgen.iter().filter_map(|(&space, land)| match (&land.terrain, &land.planet) {
        (Some(it), _) => Some(record(space, WaterShape::FLAT, it.position + DVec3::Y * it.sea?, it.water)),
        (_, Some(it)) => Some(record(
            space,
            WaterShape::ROUND,
            DVec3::Y * (it.radius + it.sea_level()?),
            Water { color: it.colors.sea, ..it.water },
        )),
        _ => None,
    });
    let boxes = world.entities.with(ComponentType::Water).filter_map(|id| {
        let entity = world.entities.get(id).filter(|it| it.kind.blueprint.visible && !it.set_aside)?;
        let (Some(water), Some(Shape::Box(size))) = (&entity.kind.blueprint.water, &entity.kind.blueprint.shape) else {
            return None;
        };
        let (rotation, half) = (entity.pose().rotation.as_quat().to_array(), size.as_vec3() / 2.0);
        Some(wire::Water { id, rotation, half, ..record(entity.space, WaterShape::BOX, entity.position(), **water) })
    });
    encoder.section(&Vec::from_iter(seas.chain(boxes)));
}
