//! Keeping track of the room that each entity is in, and of what its sector does to it.

mod api;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Entity, Event, Viewpoint, World, WorldError};
use crate::content::{Body, Layers, Levels, RoomLayers, Sector};

/// Metres above a floor within which something is on it.
const FOOTING: f64 = 0.1;
/// Metres a second at which a character sinks through water.
const SINKING: f64 = 1.5;

/// What a sector does, beyond being a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Behaviour {
    /// The entity's position is under water.
    Water,
    /// It is on a deadly floor.
    Deadly,
    /// It is in or over a sector with the trigger of this number.
    Trigger(u16),
}

/// The state that only an entity in a room has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Indoors {
    room: RoomId,
    /// Those of its room.
    layers: RoomLayers,
    /// The room whose contents it is part of, if it stays still where a flip changes them.
    part_of: Option<RoomId>,
    behaviours: [Option<Behaviour>; 3],
}

impl Entity {
    pub fn room(&self) -> RoomId {
        self.indoors.as_ref().map_or(RoomId::OUTDOORS, |indoors| indoors.room)
    }

    pub fn layers(&self) -> Layers {
        Layers::new(self.room_layers(), self.filter())
    }

    pub fn room_layers(&self) -> RoomLayers {
        self.indoors.as_ref().map_or(RoomLayers::OUTDOORS, |indoors| indoors.layers)
    }

    /// Whether `levels` have the rooms that it names.
    pub(super) fn is_housed_in(&self, levels: &Levels) -> bool {
        self.indoors.as_ref().is_none_or(|indoors| {
            let level_of = |room| levels.of(room).map(std::ptr::from_ref);
            level_of(indoors.room).is_some_and(|level| indoors.part_of.is_none_or(|room| level_of(room) == Some(level)))
        })
    }

    fn behaviours(&self) -> [Option<Behaviour>; 3] {
        self.indoors.as_ref().map_or([None; 3], |indoors| indoors.behaviours)
    }

    fn is_fixture(&self) -> bool {
        matches!(self.kind.blueprint.body, Body::Fixed | Body::None) && !self.is_driven()
    }
}

impl World {
    /// The room of that name, or else the one that holds `position`.
    pub(super) fn room_for(&self, name: Option<&str>, space: SpaceId, position: DVec3) -> Result<RoomId, WorldError> {
        let located = || Ok(self.levels.locate(self.state.flips, space, position, RoomId::OUTDOORS));
        Ok(name.map_or_else(located, |name| self.levels.find_in(name, space))?)
    }

    /// The room at the end of a straight path from an entity.
    pub(super) fn room_from(&self, entity: &Entity, point: DVec3) -> RoomId {
        self.levels.follow(self.state.flips, entity.space, entity.room(), [entity.position(), point])
    }

    /// The layers that an entity will have once it has gone straight to `point`.
    pub(super) fn layers_at(&self, id: EntityId, point: DVec3) -> Layers {
        let layers = |entity: &Entity| Layers::new(self.levels.layers(self.room_from(entity, point)), entity.filter());
        self.live.get(id).map_or(Layers::OUTDOORS, layers)
    }

    /// The room of a camera. One that follows an entity finds it by way of that entity's.
    pub(crate) fn room_of(&self, viewpoint: &Viewpoint) -> RoomId {
        let (followed, eye) = (self.entity(viewpoint.follows), viewpoint.pose.position);
        let named = || self.find_room(self.stage.camera.room.as_deref()?);
        let near = followed.map(|followed| self.room_from(followed.entity, eye)).or_else(named);
        self.levels.locate(self.state.flips, viewpoint.space, eye, near.unwrap_or_default())
    }

    /// Puts an entity that is yet to be made live in a room. Its first tick tells of its sector.
    pub(super) fn house(&self, entity: &mut Entity, room: RoomId) {
        entity.indoors = self.indoors(entity, room, None).map(Box::new);
    }

    /// Brings the room of an entity up to date with any flip that it slept through.
    pub(super) fn rehouse(&self, entity: &mut Entity) {
        if let Some(indoors) = &mut entity.indoors
            && let Some((part_of, level)) = indoors.part_of.zip(self.levels.of(indoors.room))
        {
            indoors.room = level.place_of(self.state.flips, part_of);
            indoors.layers = self.levels.layers(indoors.room);
        }
    }

    /// Follows an entity that has gone straight from `before` to where it is.
    pub(super) fn track(&mut self, id: EntityId, before: DVec3) {
        let Some(entity) = self.live.get(id) else { return };
        let room = self.levels.follow(self.state.flips, entity.space, entity.room(), [before, entity.position()]);
        let is_character = entity.walker.is_some();
        let Some(sector) = self.lodge(id, room).filter(|_| is_character) else { return };
        sector.flip.into_iter().for_each(|is_flipped| self.flip(room, is_flipped));
        let is_doomed = self.live.get(id).is_some_and(|it| it.behaviours().contains(&Some(Behaviour::Deadly)));
        if is_doomed && self.levels.of(room).is_some_and(|it| it.level.respawn) {
            // It fails only for an entity that isn't live.
            let _ = self.respawn(id, room);
        }
    }

    /// Finds the room of an entity that has jumped to where it is.
    pub(super) fn relocate(&mut self, id: EntityId) {
        let Some(entity) = self.live.get(id).filter(|_| !self.levels.is_empty()) else { return };
        self.lodge(id, self.levels.locate(self.state.flips, entity.space, entity.position(), entity.room()));
    }

    /// Has the characters who are under water sink slowly, or rise for as long as they jump.
    pub(super) fn swim(&mut self) {
        let is_wet =
            |id: &EntityId| self.live.get(*id).is_some_and(|it| it.behaviours().contains(&Some(Behaviour::Water)));
        for id in Vec::from_iter(self.live.driven().filter(is_wet)) {
            self.live.edit(id, |entity, _| {
                let Some(walker) = entity.walker.as_mut().filter(|walker| walker.footing.is_none()) else { return };
                let least = if walker.steering.jump { entity.kind.blueprint.gait.jump_speed } else { -SINKING };
                entity.motion.velocity.y = entity.motion.velocity.y.max(least);
            });
        }
    }

    fn indoors(&self, entity: &Entity, room: RoomId, sector: Option<Sector>) -> Option<Indoors> {
        let part_of = self.levels.of(room)?.contents(self.state.flips, room).filter(|_| entity.is_fixture());
        let behaviours = sector.filter(|_| entity.is_movable()).map_or([None; 3], |sector| {
            let is_on_floor =
                || sector.floor.is_some_and(|floor| entity.extent().min.y < floor + FOOTING + lean(entity));
            let deadly = (sector.deadly && is_on_floor()).then_some(Behaviour::Deadly);
            [sector.water.then_some(Behaviour::Water), deadly, sector.trigger.map(Behaviour::Trigger)]
        });
        Some(Indoors { room, layers: self.levels.layers(room), part_of, behaviours })
    }

    /// Puts a live entity in `room`, tells of what that changes, and returns its sector.
    fn lodge(&mut self, id: EntityId, room: RoomId) -> Option<Sector> {
        let entity = self.live.get(id)?;
        let sector = self.levels.sector(self.state.flips, room, entity.position());
        let indoors = self.indoors(entity, room, sector);
        if entity.indoors.as_deref() == indoors.as_ref() {
            return sector;
        }
        let (from, before, after) = (entity.room(), entity.behaviours(), indoors.map_or([None; 3], |it| it.behaviours));
        let changed = || before.into_iter().zip(after).filter(|(before, after)| before != after);
        let events = &mut self.state.events;
        events.extend(changed().filter_map(|(left, _)| Some(Event::SectorLeft { entity: id, behaviour: left? })));
        events.extend((from != room).then_some(Event::RoomEntered { entity: id, room, from }));
        events
            .extend(changed().filter_map(|(_, now)| Some(Event::SectorEntered { entity: id, room, behaviour: now? })));
        self.change_layers(id, |entity| entity.indoors = indoors.map(Box::new));
        sector
    }

    /// Changes an entity's room or its collision layers, and tells the solver if that changes what it can touch.
    pub(super) fn change_layers(&mut self, id: EntityId, change: impl FnOnce(&mut Entity)) {
        let changed = self.live.edit(id, |entity, _| {
            let before = entity.layers();
            change(entity);
            (entity.layers() != before).then(|| entity.clone())
        });
        let Some(Some(entity)) = changed else { return };
        self.jolt(&entity);
        if entity.is_movable() {
            self.regions.pending.entities.insert(id);
        } else {
            self.disturb_place_of(&entity);
        }
    }

    /// Swaps the alternates of the level of `room` in or out. What is still goes with its room's
    /// contents, and what moves stays.
    fn flip(&mut self, room: RoomId, is_flipped: bool) {
        let Some(flips) = self.levels.of(room).map(|level| level.flipped(self.state.flips, is_flipped)) else { return };
        if std::mem::replace(&mut self.state.flips, flips) == flips {
            return;
        }
        self.state.events.push(Event::Flipped { room, flipped: is_flipped });
        let is_part = |entity: &&Entity| entity.indoors.as_ref().is_some_and(|it| it.part_of.is_some());
        let mut parts = Vec::from_iter(self.live.iter().map(|resident| &resident.entity).filter(is_part).cloned());
        parts.sort_unstable_by_key(|entity| entity.id);
        for mut part in parts {
            self.rehouse(&mut part);
            self.change_layers(part.id, |entity| entity.indoors = part.indoors);
        }
    }

    /// Stands a character at the start of the level of `room`.
    fn respawn(&mut self, id: EntityId, room: RoomId) -> Result<(), WorldError> {
        let (Some((room, start)), Some(entity)) = (self.levels.start(room), self.live.get(id)) else { return Ok(()) };
        let position = start.position + DVec3::Y * (entity.position().y - entity.extent().min.y + FOOTING);
        self.teleport(id, position, start.rotation)?;
        self.set_velocity(id, DVec3::ZERO)?;
        self.set_room(id, room)
    }
}

/// Metres by which a slope can hold the lowest point of something round above the floor beneath it.
fn lean(entity: &Entity) -> f64 {
    entity.kind.bounds.size().min_element() / 4.0
}
