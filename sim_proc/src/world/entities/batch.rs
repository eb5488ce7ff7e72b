//! Entities as saves and stored cells hold them.

use farfield_shm::wire::BlobId;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Entity, Kinds};
use crate::content::Blueprint;

/// Entities with each of their blueprints written once. It needs nothing else but their models.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Batch {
    blueprints: Vec<Blueprint>,
    entities: Vec<Entity<usize>>,
}

impl Batch {
    pub fn of(entities: impl IntoIterator<Item = Entity>) -> Self {
        let (mut blueprints, mut indices) = (Vec::new(), FxHashMap::default());
        let entities = entities.into_iter().map(|entity| {
            let index = *indices.entry(entity.kind.digest).or_insert_with(|| {
                blueprints.push(entity.kind.blueprint.clone());
                blueprints.len() - 1
            });
            entity.with_kind(index)
        });
        let entities = entities.collect();
        Self { blueprints, entities }
    }

    pub fn models(&self) -> impl Iterator<Item = BlobId> {
        self.blueprints.iter().filter_map(|blueprint| blueprint.model)
    }

    pub fn open(self, kinds: &Kinds) -> Result<Vec<Entity>, String> {
        let kinds: Result<Vec<_>, _> = self.blueprints.iter().map(|blueprint| kinds.of(blueprint)).collect();
        let kinds = kinds.map_err(|error| error.to_string())?;
        let open = |entity: Entity<usize>| {
            let is_sound = entity.mass.as_ref().is_none_or(|mass| mass.is_sound());
            let kind =
                kinds.get(entity.kind).filter(|_| is_sound && entity.motion.is_finite() && entity.stretch.is_finite());
            let kind = kind.ok_or_else(|| format!("the record of entity {} is damaged", entity.id))?;
            Ok(entity.with_kind(kind.clone()))
        };
        self.entities.into_iter().map(open).collect()
    }
}
