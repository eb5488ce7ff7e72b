//! A frozen chunk: entities that were frozen together. A chunk never changes, so the world, its snapshots and the
//! threads that store and draw it all share one.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::ChunkContents;
use crate::content::Extent;
use crate::limits::MAX_PARCEL_BYTES;
use crate::state::cell_range::CellRange;
use crate::state::chunk_summary::{ChunkReference, ChunkSummary};
use crate::state::entities::Entity;
use crate::state::error::Halt;
use crate::state::game_data::describe_cbor_error;
use crate::state::residency::{
    ChunkStore, Evictable, LazyValue, LoadMode, ResidencyEntry, ResidencyTracker, StoredBlob,
};
use crate::state::save_format::{Save, SavedChunk, SavedEntities};

/// Its contents are always in memory, in a chunk store, or in both.
pub(crate) struct FrozenChunk {
    pub summary: ChunkSummary,
    residency: Arc<ResidencyTracker>,
    slot: LazyValue<ChunkContents>,
    stored_blob: Mutex<Option<StoredBlob>>,
}

impl FrozenChunk {
    pub fn new(range: CellRange, contents: ChunkContents, residency: &Arc<ResidencyTracker>) -> Arc<Self> {
        let entities = contents.entities.iter();
        let summary = ChunkSummary {
            cells: range,
            extent: entities.clone().map(Entity::extent).fold(Extent::EMPTY, Extent::union),
            entities: entities.len() as u64,
            set_aside: entities.clone().filter(|entity| entity.set_aside).count() as u64,
            bytes: contents.bytes(),
            digest: contents.digest(),
            ids: contents.id_runs(),
            is_inert: !entities.clone().any(Entity::is_dynamic),
            models: entities.filter_map(|entity| entity.kind.blueprint.model).collect(),
        };
        let chunk = Arc::new(Self {
            summary,
            residency: residency.clone(),
            slot: LazyValue::empty(),
            stored_blob: Mutex::default(),
        });
        chunk.slot.fill(contents.into(), residency.admit(chunk.residency_entry()));
        chunk
    }

    pub(super) fn from_stored(
        stored: ChunkReference,
        chunk_store: &Arc<dyn ChunkStore>,
        residency: &Arc<ResidencyTracker>,
    ) -> Arc<Self> {
        let stored_blob = Some(StoredBlob::existing(stored.blob, chunk_store)).into();
        let mut chunk =
            Self { summary: stored.summary, residency: residency.clone(), slot: LazyValue::empty(), stored_blob };
        // A chunk that can't be read halts only the tick that needs it.
        if chunk.summary.ids.is_empty() {
            chunk.summary.ids = chunk.read().map(|contents| contents.id_runs()).unwrap_or_default();
        }
        chunk.into()
    }

    fn residency_entry(self: &Arc<Self>) -> ResidencyEntry {
        let (extent, bytes) = (self.summary.cells.extent(self.residency.cell_size), self.summary.bytes);
        ResidencyEntry {
            value: Arc::downgrade(self) as _,
            space: self.summary.cells.space,
            extent,
            bytes,
            is_generated: false,
            read_in: None,
        }
    }

    fn stored_blob(&self) -> MutexGuard<'_, Option<StoredBlob>> {
        self.stored_blob.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether it is in memory. Nothing that a tick computes may depend on that.
    pub fn is_resident(&self) -> bool {
        self.slot.resident(LoadMode::Uncached).is_some()
    }

    /// What it holds, for a tick, which waits if it has to be read.
    pub fn open(self: &Arc<Self>) -> Result<Arc<ChunkContents>, Halt> {
        self.get(LoadMode::Tick)
    }

    /// What it holds, without keeping that in memory.
    pub fn peek(self: &Arc<Self>) -> Result<Arc<ChunkContents>, Halt> {
        self.get(LoadMode::Uncached)
    }

    /// What it holds, read from its chunk store first if need be.
    pub fn get(self: &Arc<Self>, mode: LoadMode) -> Result<Arc<ChunkContents>, Halt> {
        self.slot.get(&self.residency, mode, || self.read(), |_| self.residency_entry())
    }

    fn read(&self) -> Result<Arc<ChunkContents>, Halt> {
        let decode = |bytes: &[u8]| {
            let SavedChunk { entities, joints, touching } =
                ciborium::from_reader(bytes).map_err(describe_cbor_error)?;
            Ok(Arc::new(ChunkContents {
                entities: entities.load(&self.residency.kinds)?.into(),
                joints: Save::load(joints)?,
                touching,
            }))
        };
        self.fetch()
            .and_then(|bytes| decode(&bytes).map_err(|problem| self.unreadable(problem)))
            .map_err(Halt::Unreadable)
    }

    fn fetch(&self) -> Result<Vec<u8>, String> {
        let stored_blob = self.stored_blob().clone().expect("a chunk is unloaded only once it is stored");
        stored_blob.fetch().map_err(|problem| self.unreadable(problem))
    }

    pub fn unreadable(&self, problem: String) -> String {
        let range = self.summary.cells;
        format!("the stored {range} can't be read: {problem}. Nothing was overwritten; restore that file from a backup")
    }

    /// Puts it in `chunk_store`, unless it is there already.
    pub(super) fn store(&self, chunk_store: &Arc<dyn ChunkStore>) -> Result<ChunkReference, String> {
        let stored = self
            .stored_blob()
            .as_ref()
            .filter(|stored_blob| stored_blob.is_in(chunk_store))
            .map(|stored_blob| stored_blob.id);
        let blob = match stored {
            Some(blob) => blob,
            None => {
                let bytes =
                    self.slot.resident(LoadMode::Uncached).map_or_else(|| self.fetch(), |all| self.encode(&all))?;
                let stored_blob = StoredBlob::make(&bytes, chunk_store)?;
                self.stored_blob().insert(stored_blob).id
            }
        };
        Ok(ChunkReference { summary: self.summary.clone(), blob })
    }

    fn encode(&self, ChunkContents { entities, joints, touching }: &ChunkContents) -> Result<Vec<u8>, String> {
        let record =
            SavedChunk { entities: SavedEntities::of(entities), joints: joints.save(), touching: touching.clone() };
        let mut bytes = Vec::new();
        ciborium::into_writer(&record, &mut bytes).map_err(|error| error.to_string())?;
        if bytes.len() > MAX_PARCEL_BYTES {
            let range = self.summary.cells;
            return Err(format!(
                "the frozen {range} takes more than {MAX_PARCEL_BYTES} bytes; use a smaller cell_size"
            ));
        }
        Ok(bytes)
    }
}

impl Evictable for FrozenChunk {
    fn unload(&self, chunk_store: &Arc<dyn ChunkStore>) -> Result<(), String> {
        // Any chunk store will do, so a replay leaves in its save what it found there.
        if self.stored_blob().is_none() {
            self.store(chunk_store)?;
        }
        self.slot.clear();
        Ok(())
    }
}

impl fmt::Debug for FrozenChunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary.fmt(f)
    }
}
