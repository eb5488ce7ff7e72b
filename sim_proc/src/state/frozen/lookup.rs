//! Finds a frozen entity or joint by its id, whether it is in memory, in a chunk store or not yet generated.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use elsa::sync::FrozenMap;
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::EntityId;

use super::{FrozenChunk, FrozenEntities};
use crate::physics::{JointId, JointInstance};
use crate::state::entities::Entity;
use crate::state::error::Halt;
use crate::state::residency::LoadMode;

/// Where a frozen entity is.
pub(crate) enum Holder {
    Chunk(Arc<FrozenChunk>),
    Pristine(SpaceId, Cell),
}

#[derive(Default)]
pub(super) struct IdIndex {
    /// The runs of ids that chunks hold, by their first id, each with its length.
    runs: BTreeMap<u64, (u32, Arc<FrozenChunk>)>,
    /// The first ids of the chunks that hold joints.
    with_joints: BTreeSet<u64>,
    /// Copies of the entities that have been looked up, which outlive their chunks' stay in memory.
    copies: FrozenMap<EntityId, Box<Entity>>,
}

impl IdIndex {
    pub fn add(&mut self, chunk: &Arc<FrozenChunk>) {
        self.runs.extend(chunk.summary.ids.iter().map(|&(first, length)| (first, (length, chunk.clone()))));
        let ids = chunk.summary.ids.iter().map(|&(_, length)| u64::from(length));
        self.with_joints
            .extend(chunk.summary.ids.first().filter(|_| ids.sum::<u64>() > chunk.summary.entities).map(|run| run.0));
    }

    pub fn remove(&mut self, chunk: &FrozenChunk) {
        chunk.summary.ids.iter().for_each(|(first, _)| _ = self.runs.remove(first));
        chunk.summary.ids.first().map(|(first, _)| self.with_joints.remove(first));
    }

    pub fn forget_copies(&mut self) {
        self.copies = FrozenMap::new();
    }
}

impl FrozenEntities {
    /// The chunk that holds the entity or the joint with this id.
    pub fn chunk_with(&self, id: u64) -> Option<&Arc<FrozenChunk>> {
        let (first, (length, chunk)) = self.by_id.runs.range(..=id).next_back()?;
        (id - first < u64::from(*length)).then_some(chunk)
    }

    /// Where an entity would be, if it is frozen.
    pub fn holder_of(&self, id: EntityId) -> Option<Holder> {
        self.chunk_with(id.0).cloned().map(Holder::Chunk).or_else(|| {
            let (space, cell) = self.all_procgen().find_map(|procgen| Some((procgen.space, procgen.cell_of(id)?)))?;
            (!self.is_instantiated(space, cell)).then_some(Holder::Pristine(space, cell))
        })
    }

    /// A frozen entity. It waits for one that is not in memory.
    pub fn find(&self, id: EntityId) -> Result<Option<&Entity>, Halt> {
        if let Some(known) = self.tracked(id).or_else(|| self.by_id.copies.get(&id)) {
            return Ok(Some(known));
        }
        let found = match self.holder_of(id) {
            Some(Holder::Chunk(chunk)) => chunk.open()?.entities.find(id).cloned(),
            Some(Holder::Pristine(space, cell)) => self.procgen(space).fill(cell, LoadMode::Tick).find(id).cloned(),
            None => None,
        };
        Ok(found.map(|entity| self.by_id.copies.insert(id, entity.into())))
    }

    pub fn find_joint(&self, id: JointId) -> Result<Option<JointInstance>, Halt> {
        let contents = self.chunk_with(id.0).map(FrozenChunk::open).transpose()?;
        Ok(contents.and_then(|contents| Some(contents.joints.iter().find(|joint| joint.0 == id)?.1)))
    }

    /// Every frozen joint.
    pub fn joints(&self) -> Result<Vec<(JointId, JointInstance)>, Halt> {
        let mut all = Vec::new();
        for chunk in self.by_id.with_joints.iter().filter_map(|&id| self.chunk_with(id)) {
            all.extend(&chunk.open()?.joints);
        }
        Ok(all)
    }

    /// Frees what [`find`](Self::find) has kept.
    pub fn forget_found(&mut self) {
        self.by_id.forget_copies();
    }

    /// The least id above `after` that a chunk holds or a repeat has. It may be a joint's, or a removed entity's.
    pub fn next_id(&self, after: EntityId) -> Option<EntityId> {
        let next = after.0.checked_add(1)?;
        let stored = self.chunk_with(next).map(|_| next).or_else(|| Some(*self.by_id.runs.range(next..).next()?.0));
        self.all_procgen().filter_map(|procgen| procgen.next_repeated(after)).chain(stored.map(EntityId)).min()
    }
}
