//! A list of entities that never changes, with a spatial index that is made when it is first needed.

use std::ops::Deref;
use std::sync::OnceLock;

use farfield_shm::wire::EntityId;

use super::Entity;
use crate::content::Extent;
use crate::physics::{Bvh, Probe};

/// The most entities that are quicker to scan than to index.
const FEW: usize = 24;

/// The entities of a frozen chunk or of a generated cell, in order of id.
#[derive(Debug, Default)]
pub(crate) struct EntityBatch {
    entities: Vec<Entity>,
    solids: OnceLock<Bvh>,
}

impl From<Vec<Entity>> for EntityBatch {
    fn from(mut entities: Vec<Entity>) -> Self {
        entities.sort_unstable_by_key(|entity| entity.id);
        entities.shrink_to_fit();
        Self { entities, solids: OnceLock::new() }
    }
}

impl Deref for EntityBatch {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.entities
    }
}

impl EntityBatch {
    pub fn find(&self, id: EntityId) -> Option<&Entity> {
        self.index_of(id).map(|index| &self.entities[index])
    }

    pub fn index_of(&self, id: EntityId) -> Option<usize> {
        self.entities.binary_search_by_key(&id, |entity| entity.id).ok()
    }

    /// The solid entities whose bounding boxes overlap `area`, in order of id.
    pub fn solids_in(&self, area: Extent) -> impl Iterator<Item = &Entity> {
        // Most searches are for a region's claim, which takes in a whole batch and needs no index.
        let is_wide =
            || [self.first(), self.last()].into_iter().flatten().all(|it| area.distance(it.position()) == 0.0);
        let found = (self.len() > FEW && !is_wide()).then(|| Vec::from_iter(self.index().near(area)));
        self.select(found).filter(move |entity| entity.extent().overlaps(area))
    }

    /// The solid entities that `probe` may hit, in order of id.
    pub fn solids_along(&self, probe: &Probe<'_>) -> impl Iterator<Item = &Entity> {
        let found = (self.len() > FEW).then(|| Vec::from_iter(self.index().along(probe)));
        self.select(found).filter(|entity| probe.enters(entity.extent()).is_some())
    }

    fn index(&self) -> &Bvh {
        self.solids.get_or_init(|| {
            Bvh::of((0..).zip(&self.entities).filter(|it| it.1.is_solid()).map(|it| (it.0, it.1.extent())))
        })
    }

    /// The solid entities at these indices, or else all of them.
    fn select(&self, mut indices: Option<Vec<u32>>) -> impl Iterator<Item = &Entity> {
        indices.iter_mut().for_each(|indices| indices.sort_unstable());
        let all = if indices.is_some() { &[] } else { &self.entities[..] };
        let chosen = indices.into_iter().flatten().map(|index| &self.entities[index as usize]);
        chosen.chain(all).filter(|entity| entity.is_solid())
    }
}
