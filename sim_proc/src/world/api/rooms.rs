//! What games and commands can ask of levels, and do to them.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::DVec3;

use super::World;
use crate::content::Sector;
use crate::state::WorldError;
use crate::systems::rooms;

impl World {
    /// The id and name of every room of every level, in order of id.
    pub fn rooms(&self) -> impl Iterator<Item = (RoomId, &str)> {
        self.levels.rooms()
    }

    /// The room of that name. A level file's rooms are called by their numbers, from `"0"`.
    pub fn find_room(&self, name: &str) -> Option<RoomId> {
        self.levels.find(name).ok()
    }

    /// The name of a room. That of [`RoomId::OUTDOORS`] is `"outdoors"`.
    pub fn room_name(&self, room: RoomId) -> Option<&str> {
        self.levels.name(room)
    }

    /// The room that holds a point, or the outdoors. Where rooms overlap it is the first of them, so
    /// prefer an entity's own [`room`](crate::world::EntityView::room).
    pub fn room_at(&self, space: SpaceId, point: DVec3) -> RoomId {
        self.levels.locate(self.globals.flips, space, point, RoomId::OUTDOORS)
    }

    /// The floor, ceiling and behaviours at a point of a room, or just past one of its doorways.
    /// `None` means a wall, or the outdoors.
    pub fn sector(&self, room: RoomId, point: DVec3) -> Option<Sector> {
        self.levels.sector(self.globals.flips, room, point)
    }

    /// Moves an entity to another room where it stands, as after a teleport to where rooms overlap.
    pub fn set_room(&mut self, id: EntityId, room: RoomId) -> Result<(), WorldError> {
        let space = self.require(id)?.stored_space();
        self.levels.find_in(self.require_room(room)?, space)?;
        self.with_live([id], |Self { globals, entities, levels, .. }| {
            rooms::enter(globals, entities, levels, id, room);
            Ok(())
        })
    }

    /// Whether the alternates of the level that has `room` are swapped in.
    pub fn is_flipped(&self, room: RoomId) -> bool {
        self.levels.of(room).is_some_and(|level| level.is_flipped(self.globals.flips))
    }

    /// Swaps the alternates of the level that has `room` in, or back out. Whatever is fixed in a room
    /// goes with it, and whatever moves stays behind.
    pub fn set_flipped(&mut self, room: RoomId, is_flipped: bool) -> Result<(), WorldError> {
        self.require_room(room)?;
        WorldError::unless(room != RoomId::OUTDOORS, "the outdoors have no alternate; name a room of the level")?;
        if self.is_flipped(room) == is_flipped {
            return Ok(());
        }
        self.undone_on_error(|world| {
            rooms::flip(&mut world.globals, &mut world.entities, &world.levels, room, is_flipped);
            world.activator().flip_frozen_rooms().map_err(|halt| world.halted(halt))
        })
    }

    fn require_room(&self, room: RoomId) -> Result<&str, WorldError> {
        self.room_name(room).ok_or_else(|| WorldError::Invalid(format!("there is no room with id {}", room.0)))
    }
}
