//! What a game tells renderers beside poses. Like HUD text it is saved, but affects nothing and is not hashed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use farfield_shm::coords::{SpaceId, WorldPosition};
use farfield_shm::limits::{MAX_DATUM_BYTES, MAX_DATUM_NAME_BYTES, ONE_SHOT_SECONDS};
use farfield_shm::wire::{self, Attribute, Datum, Encoder, EntityId};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::api::check_point;
use super::{World, WorldError};
use crate::limits::{MAX_ATTRIBUTES, MAX_ONE_SHOTS};

/// Something that happens once and that renderers may show, such as an explosion. [`World::emit`] sends it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OneShot {
    name: String,
    entity: EntityId,
    place: Option<(SpaceId, DVec3)>,
    value: Option<Datum>,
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
}

/// Each collection is copied when it is changed while shared.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Signals {
    attributes: Arc<BTreeMap<(EntityId, String), Datum>>,
    /// The events that packets still repeat, oldest first, each with the first tick that shows it.
    recent: Arc<VecDeque<(u64, OneShot)>>,
    /// The number of the last event.
    emitted: u64,
}

impl Signals {
    pub(super) fn audit(&self) -> Result<(), WorldError> {
        super::audit::check_count(self.emitted, "events")?;
        WorldError::unless(self.recent.len() as u64 <= self.emitted, "it holds more events than it counts")?;
        self.attributes.iter().try_for_each(|((_, name), value)| check(name, Some(value)))?;
        self.recent.iter().try_for_each(|(_, event)| check(&event.name, event.value.as_ref()))
    }

    /// Clears all of an entity's attributes.
    pub(super) fn forget(&mut self, id: EntityId) {
        let own = self.attributes.range((id, String::new())..).map(|(key, _)| key).take_while(|key| key.0 == id);
        for key in own.cloned().collect::<Vec<_>>() {
            Arc::make_mut(&mut self.attributes).remove(&key);
        }
    }
}

impl World {
    /// Puts a named value on an entity for renderers, such as an engine's glow, in place of any of that
    /// name. It stays, even while the entity is frozen, until it is cleared or the entity is removed.
    pub fn set_attribute(&mut self, id: EntityId, name: &str, value: impl Into<Datum>) -> Result<(), WorldError> {
        let (key, value) = ((id, name.to_owned()), value.into());
        self.entity(id).ok_or(WorldError::NotLive(id))?;
        check(name, Some(&value))?;
        let attributes = &mut self.state.signals.attributes;
        let count = attributes.len() + usize::from(!attributes.contains_key(&key));
        WorldError::at_most(count, MAX_ATTRIBUTES, "attributes in a world")?;
        Arc::make_mut(attributes).insert(key, value);
        Ok(())
    }

    /// Takes an attribute off an entity, if it has it.
    pub fn clear_attribute(&mut self, id: EntityId, name: &str) {
        Arc::make_mut(&mut self.state.signals.attributes).remove(&(id, name.to_owned()));
    }

    /// Tells renderers of an event, and gives its number. Packets repeat it for [`ONE_SHOT_SECONDS`].
    pub fn emit(&mut self, mut event: OneShot) -> Result<u64, WorldError> {
        check(&event.name, event.value.as_ref())?;
        if let Some((space, position)) = event.place {
            self.resolve(&space.into())?;
            check_point("the event's position", position)?;
        } else if event.entity != EntityId::NONE {
            let entity = self.entity(event.entity).ok_or(WorldError::NotLive(event.entity))?;
            event.place = Some((entity.space(), entity.position()));
        }
        let (tick, signals) = (self.state.tick + 1, &mut self.state.signals);
        WorldError::at_most(signals.recent.len() + 1, MAX_ONE_SHOTS, "one-shot events in two seconds")?;
        Arc::make_mut(&mut signals.recent).push_back((tick, event));
        signals.emitted += 1;
        Ok(signals.emitted)
    }

    /// Drops the events that packets have repeated for long enough.
    pub(super) fn expire_one_shots(&mut self) {
        let (now, window) = (self.state.tick, ONE_SHOT_SECONDS * self.settings().tick_rate);
        let recent = &mut self.state.signals.recent;
        while recent.front().is_some_and(|&(tick, _)| now.saturating_sub(tick) as f64 > window) {
            Arc::make_mut(recent).pop_front();
        }
    }

    /// Adds the sections of attributes and events to a packet.
    pub(crate) fn encode_signals(&self, encoder: &mut Encoder) {
        let (Signals { attributes, recent, emitted }, size) = (&self.state.signals, self.settings().cell_size);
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
