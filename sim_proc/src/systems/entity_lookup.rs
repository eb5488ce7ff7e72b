//! Finds an entity whether it is live or frozen.

use farfield_shm::wire::EntityId;

use crate::state::{ContactSet, Entities, Entity, FrozenEntities, Halt};

/// An entity that needs no load: one that is live, or has a name, a player or a sun.
pub(crate) fn by_id<'a>(entities: &'a Entities, frozen: &'a FrozenEntities, id: EntityId) -> Option<&'a Entity> {
    entities.get(id).or_else(|| frozen.tracked(id))
}

/// Any entity. It waits for one that is not in memory.
pub(crate) fn anywhere<'a>(
    entities: &'a Entities,
    frozen: &'a FrozenEntities,
    id: EntityId,
) -> Result<Option<&'a Entity>, Halt> {
    entities.get(id).map_or_else(|| frozen.find(id), |live| Ok(Some(live)))
}

pub(crate) fn by_name(entities: &Entities, frozen: &FrozenEntities, name: &str) -> Option<EntityId> {
    entities.named(name).or_else(|| frozen.named(name))
}

/// What touches an entity, in order of id. The contacts of frozen bodies are in their chunks.
pub(crate) fn touching(
    entities: &Entities,
    frozen: &FrozenEntities,
    contacts: &ContactSet,
    id: EntityId,
) -> Result<Vec<EntityId>, Halt> {
    /// Metres between the boxes of two things that touch, at most.
    const GAP: f64 = 0.1;
    let mut found = Vec::from_iter(contacts.of(id).map(|(other, _)| other));
    // Bodies that touch freeze together.
    let is_pushed = entities.get(id).is_some_and(|entity| entity.is_movable() && !entity.kind.blueprint.sensor);
    if let Some(entity) = anywhere(entities, frozen, id)?.filter(|_| !is_pushed) {
        for chunk in frozen
            .chunks_in(entity.space, entity.extent().grown(GAP))
            .filter(|it| !it.summary.is_inert || entity.is_movable())
        {
            let contents = chunk.open()?;
            found.extend(
                contents.touching.iter().filter_map(|&((a, b), _)| (a == id).then_some(b).or((b == id).then_some(a))),
            );
        }
        found.sort_unstable();
        found.dedup();
    }
    Ok(found)
}
