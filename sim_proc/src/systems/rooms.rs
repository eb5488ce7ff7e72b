//! Keeps track of the room of a level that each entity is in, and swaps alternate rooms in and out.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::DVec3;

use crate::content::{Body, Flips, Levels, Sector};
use crate::state::{Behaviour, ComponentType, Entities, Entity, Event, Globals, RoomState, WorldError};

/// The height above a floor, in metres, within which an entity counts as standing on it.
pub(crate) const FLOOR_MARGIN: f64 = 0.1;

/// The room of that name, or else the one that holds `position`.
pub(crate) fn find(
    levels: &Levels,
    flips: Flips,
    name: Option<&str>,
    space: SpaceId,
    position: DVec3,
) -> Result<RoomId, WorldError> {
    let located = || Ok(levels.locate(flips, space, position, RoomId::OUTDOORS));
    Ok(name.map_or_else(located, |name| levels.find_in(name, space))?)
}

/// The room at the end of a straight path from an entity to `point`.
pub(crate) fn reached_from(levels: &Levels, flips: Flips, entity: &Entity, point: DVec3) -> RoomId {
    levels.follow(flips, entity.space, entity.room(), [entity.position(), point])
}

/// Puts an entity that isn't live yet in a room. Its first tick reports its sector.
pub(crate) fn assign(levels: &Levels, flips: Flips, entity: &mut Entity, room: RoomId) {
    entity.components.room = state_in(levels, flips, entity, room, None).map(Box::new);
}

/// Brings an entity's room up to date with any flip that happened while it was frozen.
pub(crate) fn refresh_after_flip(levels: &Levels, flips: Flips, entity: &mut Entity) {
    if let Some(state) = &mut entity.components.room
        && let Some((part_of, level)) = state.part_of.zip(levels.of(state.room))
    {
        state.room = level.place_of(flips, part_of);
        state.layers = levels.layers(state.room);
    }
}

/// Finds the room of an entity that has jumped to where it is.
pub(crate) fn relocate(globals: &mut Globals, entities: &mut Entities, levels: &Levels, id: EntityId) {
    let Some(entity) = entities.get(id).filter(|_| !levels.is_empty()) else { return };
    let room = levels.locate(globals.flips, entity.space, entity.position(), entity.room());
    enter(globals, entities, levels, id, room);
}

/// Puts a live entity in `room`, with events for whatever that changes. Returns its sector.
pub(crate) fn enter(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    id: EntityId,
    room: RoomId,
) -> Option<Sector> {
    let entity = entities.get(id)?;
    let sector = levels.sector(globals.flips, room, entity.position());
    let state = state_in(levels, globals.flips, entity, room, sector);
    if entity.components.room.as_deref() == state.as_ref() {
        return sector;
    }
    let (from, before, after) = (entity.room(), behaviours(entity), state.map_or([None; 3], |it| it.behaviours));
    let changed = || before.into_iter().zip(after).filter(|(before, after)| before != after);
    let events = &mut globals.events;
    events.extend(changed().filter_map(|(left, _)| Some(Event::SectorLeft { entity: id, behaviour: left? })));
    events.extend((from != room).then_some(Event::RoomEntered { entity: id, room, from }));
    events.extend(changed().filter_map(|(_, now)| Some(Event::SectorEntered { entity: id, room, behaviour: now? })));
    entities.edit(id, |entity| entity.components.room = state.map(Box::new));
    sector
}

/// Swaps the alternate rooms of the level of `room` in or out. Fixed entities go with their room, and others stay.
pub(crate) fn flip(globals: &mut Globals, entities: &mut Entities, levels: &Levels, room: RoomId, is_flipped: bool) {
    let Some(flips) = levels.of(room).map(|level| level.flipped(globals.flips, is_flipped)) else { return };
    if std::mem::replace(&mut globals.flips, flips) == flips {
        return;
    }
    globals.events.push(Event::Flipped { room, flipped: is_flipped });
    for id in Vec::from_iter(entities.with(ComponentType::Room)) {
        entities.edit(id, |entity| refresh_after_flip(levels, flips, entity));
    }
    if let Some(level) = levels.of(room) {
        level.floodable_extents().for_each(|area| entities.wake_all_in(level.level.space, area));
    }
}

/// What an entity's sector does to it.
pub(crate) fn behaviours(entity: &Entity) -> [Option<Behaviour>; 3] {
    entity.components.room.as_ref().map_or([None; 3], |state| state.behaviours)
}

fn state_in(levels: &Levels, flips: Flips, entity: &Entity, room: RoomId, sector: Option<Sector>) -> Option<RoomState> {
    let is_fixture = matches!(entity.kind.blueprint.body, Body::Fixed | Body::None) && !entity.is_driven();
    let part_of = levels.of(room)?.contents(flips, room).filter(|_| is_fixture);
    let behaviours = sector.filter(|_| entity.is_movable()).map_or([None; 3], |sector| {
        // A slope can hold the lowest point of something round this far above the floor beneath its centre.
        let slope_margin = entity.kind.bounds.size().min_element() / 4.0;
        let is_on_floor =
            || sector.floor.is_some_and(|floor| entity.extent().min.y < floor + FLOOR_MARGIN + slope_margin);
        let deadly = (sector.deadly && is_on_floor()).then_some(Behaviour::Deadly);
        [sector.water.then_some(Behaviour::Water), deadly, sector.trigger.map(Behaviour::Trigger)]
    });
    Some(RoomState { room, layers: levels.layers(room), part_of, behaviours })
}
