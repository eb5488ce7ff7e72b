//! The typed values that a game keeps on entities.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{EntityView, World};
use crate::limits::{MAX_ENTITY_DATA_BYTES, MAX_ENTITY_VALUES, MAX_NAME_BYTES};
use crate::state::{GameData, WorldError};

/// A type of which an entity can have one value, beside those of other types. It is saved, hashed and frozen with the
/// entity. Fields that the type gains later take their values from its default.
///
/// ```
/// use farfield_sim::prelude::*;
///
/// #[derive(Default, serde::Serialize, serde::Deserialize)]
/// struct Health(u32);
///
/// impl EntityValue for Health {
///     const KEY: &'static str = "health";
/// }
///
/// let mut simulation = Simulation::new(&Scene::default(), GameKind::of::<()>(), 0)?;
/// let world = simulation.world_mut();
/// let guard = world.spawn(Spawn::sphere(1.0))?;
/// world.set_value(guard, &Health(80))?;
/// assert_eq!(world.entity(guard).and_then(|guard| guard.value()).map(|Health(points)| points), Some(80));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait EntityValue: Default + Serialize + DeserializeOwned {
    /// Names it in saves, so it must stay the same, and differ from that of every other type.
    const KEY: &'static str;
}

impl World {
    /// Gives an entity a value, in place of any of that type.
    pub fn set_value<T: EntityValue>(&mut self, id: EntityId, value: &T) -> Result<(), WorldError> {
        WorldError::at_most(T::KEY.len(), MAX_NAME_BYTES, "bytes in the key of a value")?;
        let value = encode(value)?;
        self.with_live([id], |world| {
            let values = world.entities.require(id)?.components.values.iter().flat_map(|values| values.iter());
            let others = values.filter(|(key, _)| *key != T::KEY).map(|(_, other)| other.len());
            WorldError::at_most(others.clone().count() + 1, MAX_ENTITY_VALUES, "values on an entity")?;
            WorldError::at_most(
                others.sum::<usize>() + value.len(),
                MAX_ENTITY_DATA_BYTES,
                "bytes of values on an entity",
            )?;
            world.entities.edit(id, |entity| {
                Arc::make_mut(entity.components.values.get_or_insert_default()).insert(T::KEY.into(), value)
            });
            Ok(())
        })
    }

    /// Takes the value of one type off an entity, if it has one.
    pub fn remove_value<T: EntityValue>(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.edit_entity(id, |entity| {
            entity.components.values.take_if(|values| {
                Arc::make_mut(values).remove(T::KEY);
                values.is_empty()
            });
        })
    }

    /// Keeps the game's own data on an entity, in place of any that it had. The data is saved,
    /// hashed and frozen with the entity. Read it with [`EntityView::data`]. Unlike a [value](Self::set_value), clients
    /// of the control socket can read and set it.
    pub fn set_data(&mut self, id: EntityId, data: &impl Serialize) -> Result<(), WorldError> {
        let data = encode(data)?;
        WorldError::at_most(data.len(), MAX_ENTITY_DATA_BYTES, "bytes of data on an entity")?;
        self.edit_entity(id, |entity| entity.components.game_data = Some(data))
    }
}

impl EntityView<'_> {
    /// Its value of type `T`, if it has one.
    pub fn value<T: EntityValue>(self) -> Option<T> {
        self.entity.components.values.as_ref()?.get(T::KEY)?.read().ok()
    }

    /// The game's data on it, if it has any that reads as `T`. Fields that `T` has gained since the
    /// data was set take their values from `T::default()`.
    pub fn data<T: DeserializeOwned + Serialize + Default>(self) -> Option<T> {
        self.entity.components.game_data.as_ref()?.read().ok()
    }
}

fn encode(value: &impl Serialize) -> Result<GameData, WorldError> {
    GameData::of(value).map_err(|error| WorldError::Invalid(format!("the data can't be saved: {error}")))
}
