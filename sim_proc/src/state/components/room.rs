//! The room of a level that an entity is in. An entity that is outdoors has no such component.

use farfield_shm::wire::RoomId;
use serde::Serialize;

use super::{Component, ComponentContext, SpaceChange};
use crate::content::RoomLayers;
use crate::state::error::WorldError;
use crate::state::event::Behaviour;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct RoomState {
    pub room: RoomId,
    /// The room's collision layers, which keep overlapping rooms apart.
    pub layers: RoomLayers,
    /// For a fixed entity in a room that has an alternate, the room whose contents it belongs to.
    pub part_of: Option<RoomId>,
    /// The water, the deadly floor and the trigger of its sector, in that order.
    pub behaviours: [Option<Behaviour>; 3],
}

impl Component for Box<RoomState> {
    /// The transfer looks the room up again once the entity is in its new space.
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, context: &ComponentContext<'_>) -> Result<(), WorldError> {
        let level_of = |room| context.levels.of(room).map(std::ptr::from_ref);
        let exists =
            level_of(self.room).is_some_and(|level| self.part_of.is_none_or(|room| level_of(room) == Some(level)));
        WorldError::unless(exists, "an entity is in a room that no level has")
    }
}
