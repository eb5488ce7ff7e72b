//! Finds the observers, and the spaces in which each keeps cells live: its own, and those whose contents it is near.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::content::Extent;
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
    let (mut found, area) =
        (vec![((observer.space, observer.id), observer.position())], Extent::around(observer.position(), radius));
    if !spaces.is_divided() {
        return found;
    }
    let others = spaces.proximity().around(spaces, observer.space, area).into_iter();
    let positions =
        Vec::from_iter(others.map(|space| (space, spaces.relate(observer.space, space).position(observer.position()))));
    let position_in = |space| positions.iter().find(|it| it.0 == space).map_or(observer.position(), |it| it.1);
    // Deep inside a planet's space it needs no cells of the Sun's, which it passes at a great speed.
    let outermost = spaces
        .lineage(observer.space)
        .find(|&space| position_in(space).length() + radius <= spaces[space].config.radius);
    for &(space, there) in positions.iter().filter(|(_, there)| there.length() < MAX_COORDINATE) {
        let node = &spaces[space];
        let is_in_sight =
            spaces.is_within(space, outermost.unwrap_or_default()) || !spaces.is_within(observer.space, space);
        let has_contents = node.contents.is_some_and(|contents| contents.overlaps(Extent::around(there, radius)));
        if has_contents || (is_in_sight && there.length() < node.config.radius + radius) {
            found.push(((space, observer.id), there));
        }
    }
    found
}
