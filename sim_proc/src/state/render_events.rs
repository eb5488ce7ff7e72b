//! What a game tells renderers beside poses. Like HUD text it is saved, but affects nothing and is not hashed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use farfield_shm::coords::{CellSize, SpaceId, WorldPosition};
use farfield_shm::limits::{MAX_DATUM_BYTES, MAX_DATUM_NAME_BYTES, ONE_SHOT_SECONDS};
use farfield_shm::wire::{self, Attribute, Datum, Encoder, EntityId};
use glam::DVec3;

use super::{WorldError, check_count};
use crate::limits::{MAX_ATTRIBUTES, MAX_ONE_SHOTS};

/// Something that happens once and that renderers may show, such as an explosion.
/// [`World::emit`](crate::world::World::emit) sends it.
#[derive(Clone, Debug, PartialEq)]
pub struct OneShot {
    pub(crate) name: String,
    pub(crate) entity: EntityId,
    pub(crate) place: Option<(SpaceId, DVec3)>,
    pub(crate) value: Option<Datum>,
}

impl OneShot {
    /// An event of this name, with no entity, place or value.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), entity: EntityId::NONE, place: None, value: None }
    }

    /// Says which entity it concerns. Unless it is given a place, it happens where that is.
    #[must_use]
    pub fn on(self, entity: EntityId) -> Self {
        Self { entity, ..self }
    }

    /// Says where it happens.
    #[must_use]
    pub fn at(self, space: SpaceId, position: DVec3) -> Self {
        Self { place: Some((space, position)), ..self }
    }

    /// Gives it a value, such as its strength.
    #[must_use]
    pub fn with(self, value: impl Into<Datum>) -> Self {
        Self { value: Some(value.into()), ..self }
    }

    /// Checks its name and its value.
    pub(crate) fn validate(&self) -> Result<(), WorldError> {
        check(&self.name, self.value.as_ref())
    }
}

/// Each collection is copied when it is changed while shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct RenderSignals {
    pub attributes: Arc<BTreeMap<(EntityId, String), Datum>>,
    /// The events that packets still repeat, oldest first, each with the first tick that shows it.
    pub recent: Arc<VecDeque<(u64, OneShot)>>,
    /// The number of the last event.
    pub emitted: u64,
}

impl RenderSignals {
    pub fn validate(&self) -> Result<(), WorldError> {
        check_count(self.emitted, "events")?;
        WorldError::unless(self.recent.len() as u64 <= self.emitted, "it holds more events than it counts")?;
        self.attributes.iter().try_for_each(|((_, name), value)| check(name, Some(value)))?;
        self.recent.iter().try_for_each(|(_, event)| event.validate())
    }

    /// Clears all of an entity's attributes.
    pub fn clear_attributes(&mut self, id: EntityId) {
        let own = self.attributes.range((id, String::new())..).map(|(key, _)| key).take_while(|key| key.0 == id);
        for key in own.cloned().collect::<Vec<_>>() {
            Arc::make_mut(&mut self.attributes).remove(&key);
        }
    }

    pub fn set_attribute(&mut self, id: EntityId, name: &str, value: Datum) -> Result<(), WorldError> {
        check(name, Some(&value))?;
        let key = (id, name.to_owned());
        let count = self.attributes.len() + usize::from(!self.attributes.contains_key(&key));
        WorldError::at_most(count, MAX_ATTRIBUTES, "attributes in a world")?;
        Arc::make_mut(&mut self.attributes).insert(key, value);
        Ok(())
    }

    pub fn clear_attribute(&mut self, id: EntityId, name: &str) {
        Arc::make_mut(&mut self.attributes).remove(&(id, name.to_owned()));
    }

    /// Adds a valid event that packets show from `tick` on, and returns its number.
    pub fn emit(&mut self, tick: u64, event: OneShot) -> Result<u64, WorldError> {
        WorldError::at_most(self.recent.len() + 1, MAX_ONE_SHOTS, "one-shot events in two seconds")?;
        Arc::make_mut(&mut self.recent).push_back((tick, event));
        self.emitted += 1;
        Ok(self.emitted)
    }

    /// Drops the events that packets have repeated for long enough by the tick `now`.
    pub fn expire(&mut self, now: u64, tick_rate: f64) {
        let window = ONE_SHOT_SECONDS * tick_rate;
        while self.recent.front().is_some_and(|&(tick, _)| now.saturating_sub(tick) as f64 > window) {
            Arc::make_mut(&mut self.recent).pop_front();
        }
    }

    /// Adds the sections of attributes and events to a packet.
    pub fn encode(&self, size: CellSize, encoder: &mut Encoder) {
        let Self { attributes, recent, emitted } = self;
        for (out, ((id, name), value)) in encoder.reserve(attributes.len()).iter_mut().zip(&**attributes) {
            *out = Attribute::new(*id, name, value).expect("it was checked when it was set");
        }
        let numbered = (emitted + 1 - recent.len() as u64..).zip(&**recent);
        for (out, (number, (tick, event))) in encoder.reserve(recent.len()).iter_mut().zip(numbered) {
            *out = wire::OneShot::new(&event.name, event.value.as_ref()).expect("it was checked when it was emitted");
            (out.number, out.tick, out.entity) = (number, *tick, event.entity);
            if let Some((space, position)) = event.place {
                let at = size.split(WorldPosition(position));
                (out.space, out.cell, out.offset, out.flags) = (space, at.cell, at.offset, wire::OneShot::PLACED);
            }
        }
    }
}

fn check(name: &str, value: Option<&Datum>) -> Result<(), WorldError> {
    WorldError::at_most(name.len(), MAX_DATUM_NAME_BYTES, "bytes in the name of an attribute or event")?;
    WorldError::unless(!name.is_empty() && !name.contains('\0'), "a name can't be empty, or hold a NUL character")?;
    match value {
        Some(Datum::Text(text)) => {
            WorldError::at_most(text.len(), MAX_DATUM_BYTES, "bytes of text in a value")?;
            WorldError::unless(!text.contains('\0'), "a value's text can't hold a NUL character")
        }
        Some(Datum::Number(number)) => WorldError::unless(number.is_finite(), "a value must be finite"),
        Some(Datum::Vector(vector)) => WorldError::unless(vector.is_finite(), "a value must be finite"),
        _ => Ok(()),
    }
}
