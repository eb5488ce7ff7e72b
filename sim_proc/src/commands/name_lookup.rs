//! Looks up the entities, players, spaces and rooms that a request names, and turns errors into refusals.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::control::{EntityRef, ErrorCode, Refusal};
use farfield_shm::wire::{EntityId, PlayerId, RoomId};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::world::{EntityView, World, WorldError};

pub fn find_entity<'a>(world: &'a World, entity: &EntityRef) -> Result<EntityView<'a>, Refusal> {
    match entity {
        EntityRef::Id(id) => Ok(world.require(*id)?),
        EntityRef::Name(name) => (world.find(name).and_then(|id| world.entity(id)))
            .ok_or_else(|| not_found(format!("no entity is named `{name:.128}`"))),
    }
}

pub fn find_id(world: &World, entity: &EntityRef) -> Result<EntityId, Refusal> {
    find_entity(world, entity).map(EntityView::id)
}

/// Returns the player of this name, if they are connected.
pub fn find_player(world: &World, name: &str) -> Result<PlayerId, Refusal> {
    let is_connected = |id: &PlayerId| world.player(*id).is_some_and(|player| player.is_connected());
    let absent = || not_found(format!("no player named `{name:.128}` is here; `join` first"));
    world.find_player(name).filter(is_connected).ok_or_else(absent)
}

/// Returns the space of this name, or the root if there is no name.
pub fn find_space(world: &World, name: Option<&str>) -> Result<SpaceId, Refusal> {
    Ok(world.resolve(&name.map(Into::into).unwrap_or_default())?)
}

pub fn find_room(world: &World, name: &str) -> Result<RoomId, Refusal> {
    world.levels.find(name).map_err(|error| not_found(error.to_string()))
}

/// Deserialises the value of a request's field `key`.
pub fn parse_field<T: DeserializeOwned>(key: &str, value: &Value) -> Result<T, Refusal> {
    T::deserialize(value).map_err(|error| Refusal::new(ErrorCode::Malformed, format!("in `{key}`: {error}")))
}

fn not_found(message: String) -> Refusal {
    Refusal::new(ErrorCode::NotFound, message)
}

impl From<WorldError> for Refusal {
    fn from(error: WorldError) -> Self {
        let code = match error {
            WorldError::NotLive(_)
            | WorldError::NoSuchJoint(_)
            | WorldError::NoSuchPlayer(_)
            | WorldError::NoSuchSpace(_) => ErrorCode::NotFound,
            WorldError::NameTaken(_) | WorldError::Invalid(_) | WorldError::Setup(_) => ErrorCode::Invalid,
            WorldError::Limit { .. } => ErrorCode::TooLarge,
        };
        Self::new(code, error.to_string())
    }
}
