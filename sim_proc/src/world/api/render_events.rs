//! Attributes and one-shot events, which a game sends to renderers. They are saved, but affect nothing and are not
//! hashed.

use farfield_shm::wire::{Datum, EntityId};

use super::World;
use crate::state::{OneShot, WorldError, check_point};

impl World {
    /// Puts a named value on an entity for renderers, such as an engine's glow, in place of any of that
    /// name. It stays, even while the entity is frozen, until it is cleared or the entity is removed.
    pub fn set_attribute(&mut self, id: EntityId, name: &str, value: impl Into<Datum>) -> Result<(), WorldError> {
        self.require(id)?;
        self.globals.signals.set_attribute(id, name, value.into())
    }

    /// Takes an attribute off an entity, if it has it.
    pub fn clear_attribute(&mut self, id: EntityId, name: &str) {
        self.globals.signals.clear_attribute(id, name);
    }

    /// Tells renderers of an event, and returns its number. Packets repeat it for
    /// [`ONE_SHOT_SECONDS`](farfield_shm::limits::ONE_SHOT_SECONDS).
    pub fn emit(&mut self, mut event: OneShot) -> Result<u64, WorldError> {
        event.validate()?;
        if let Some((space, position)) = event.place {
            self.resolve(&space.into())?;
            check_point("the event's position", position)?;
        } else if event.entity != EntityId::NONE {
            let entity = self.require(event.entity)?.entity;
            event.place = Some((entity.space, entity.position()));
        }
        self.globals.signals.emit(self.globals.tick + 1, event)
    }
}
