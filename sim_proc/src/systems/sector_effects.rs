//! What the sectors of a level do to characters: some floors flip the level, and deadly ones send them back to the start.

use farfield_shm::wire::{EntityId, RoomId};
use glam::DVec3;

use super::{forces, rooms, teleport};
use crate::content::Levels;
use crate::physics::Pose;
use crate::state::{Behaviour, Entities, Globals, WorldError};

/// Updates the room of an entity that has moved in a straight line from `before`, and applies its new sector.
pub(crate) fn after_move(globals: &mut Globals, entities: &mut Entities, levels: &Levels, id: EntityId, before: DVec3) {
    let Some(entity) = entities.get(id) else { return };
    let room = levels.follow(globals.flips, entity.space, entity.room(), [before, entity.position()]);
    let is_character = entity.components.character.is_some();
    let Some(sector) = rooms::enter(globals, entities, levels, id, room).filter(|_| is_character) else { return };
    sector.flip.into_iter().for_each(|is_flipped| rooms::flip(globals, entities, levels, room, is_flipped));
    if is_under(entities, id, Behaviour::Deadly) && levels.of(room).is_some_and(|it| it.level.respawn) {
        // It fails only for an entity that isn't live.
        let _ = respawn(globals, entities, levels, id, room);
    }
}

fn is_under(entities: &Entities, id: EntityId, behaviour: Behaviour) -> bool {
    entities.get(id).is_some_and(|entity| rooms::behaviours(entity).contains(&Some(behaviour)))
}

/// Stands a character at the start of the level of `room`.
fn respawn(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    id: EntityId,
    room: RoomId,
) -> Result<(), WorldError> {
    let (Some((room, start)), Some(entity)) = (levels.start(room), entities.get(id)) else { return Ok(()) };
    let position = start.position + DVec3::Y * (entity.position().y - entity.extent().min.y + rooms::FLOOR_MARGIN);
    let space = entity.space;
    teleport::teleport(globals, entities, levels, id, space, Pose { position, rotation: start.rotation })?;
    forces::set_velocity(entities, &globals.joints, id, DVec3::ZERO)?;
    rooms::enter(globals, entities, levels, id, room);
    Ok(())
}
