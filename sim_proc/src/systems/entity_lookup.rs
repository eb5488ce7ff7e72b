//! Finds an entity whether it is live or frozen. Frozen entities can be found only if they have a name, a player or a
//! sun.

use farfield_shm::wire::EntityId;

use crate::state::{Entities, Entity, FrozenEntities};

pub(crate) fn by_id<'a>(entities: &'a Entities, frozen: &'a FrozenEntities, id: EntityId) -> Option<&'a Entity> {
    entities.get(id).or_else(|| frozen.tracked(id))
}

pub(crate) fn by_name(entities: &Entities, frozen: &FrozenEntities, name: &str) -> Option<EntityId> {
    entities.named(name).or_else(|| frozen.named(name))
}
