//! Finds the observers, and the spaces in which each keeps cells live: its own, and those whose contents it is near.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::limits::MAX_COORDINATE;
use crate::state::{Entities, Entity, FrozenEntities, Globals, Player, Spaces};
use crate::systems::entity_lookup;

/// The entities that keep the world live: those that are marked as observers, and those of connected players.
pub(crate) fn observers<'a>(
    globals: &'a Globals,
    entities: &'a Entities,
    frozen: &'a FrozenEntities,
) -> impl Iterator<Item = &'a Entity> {
    let players = globals.players.values().filter(|player| player.is_connected()).filter_map(Player::observer);
    entities.observers().chain(players).filter_map(|id| entity_lookup::by_id(entities, frozen, id))
}

/// An observer's position in each space that comes within `radius` of it.
pub(crate) fn positions_in_spaces(
    spaces: &Spaces,
    observer: &Entity,
    radius: f64,
) -> Vec<((SpaceId, EntityId), DVec3)> {
    let mut found = vec![((observer.space, observer.id), observer.position())];
    let mut searched = 0;
    while let Some(&((space, _), position)) = found.get(searched) {
        searched += 1;
        let sees_out = position.length() + radius > spaces[space].config.radius;
        let is_near = |&other: &SpaceId| {
            spaces.origin_in(other, space).0.distance(position) < spaces[other].config.radius + radius
        };
        let neighbours = spaces.neighbours(space).filter(is_near);
        for other in sees_out.then_some(spaces[space].parent).into_iter().chain(neighbours) {
            let there = spaces.relate(observer.space, other).position(observer.position());
            if there.length() < MAX_COORDINATE && found.iter().all(|&((seen, _), _)| seen != other) {
                found.push(((other, observer.id), there));
            }
        }
    }
    found
}
