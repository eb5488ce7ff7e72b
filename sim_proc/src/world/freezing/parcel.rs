//! Entities that were frozen together. A parcel never changes, so the world, its snapshots and the
//! threads that store and draw it all share one.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::wire::BlobId;
use serde::{Deserialize, Serialize};

use super::depot::{Cargo, Depot, Lot, Need};
use super::slot::Slot;
use super::vault::{Deposit, Vault};
use crate::content::Extent;
use crate::limits::MAX_PARCEL_BYTES;
use crate::physics::{JointId, Link};
use crate::world::entities::Batch;
use crate::world::touching::{self, Pair, Sensor};
use crate::world::{Entity, Halt, Span, data, joints};

/// What a parcel holds.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    /// In order of id.
    pub entities: Vec<Entity>,
    pub joints: Vec<(JointId, Link)>,
    /// What its bodies touched when they froze.
    pub touching: Vec<(Pair, Sensor)>,
}

/// [`Contents`] as a vault holds them.
#[derive(Serialize, Deserialize)]
struct Record {
    entities: Batch,
    joints: Vec<(JointId, Link)>,
    touching: Vec<(Pair, Sensor)>,
}

/// What is known of a parcel without opening it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Label {
    /// It thaws when any of these cells is live.
    pub span: Span,
    /// Holds all its entities.
    pub extent: Extent,
    pub entities: u64,
    pub set_aside: u64,
    /// About what it takes in memory.
    pub bytes: u64,
    /// The sum of the digests of all that it holds.
    pub digest: u64,
    pub models: BTreeSet<BlobId>,
}

/// A parcel as a checkpoint names it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredParcel {
    pub label: Label,
    pub blob: BlobId,
}

/// Its contents are always in its slot, in a vault, or in both.
pub(crate) struct Parcel {
    pub label: Label,
    depot: Arc<Depot>,
    slot: Slot<Contents>,
    deposit: Mutex<Option<Deposit>>,
}

impl Contents {
    pub fn digest(&self) -> u64 {
        let joints = self.joints.iter().map(|(id, link)| joints::digest(*id, link));
        self.entities
            .iter()
            .map(Entity::digest)
            .chain(joints)
            .chain(self.touching.iter().map(|&(pair, _)| touching::digest(pair)))
            .fold(0, u64::wrapping_add)
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> u64 {
        let data = self.entities.iter().filter_map(|entity| entity.data.as_ref()).map(|data| data.len());
        (size_of_val(&self.entities[..])
            + size_of_val(&self.joints[..])
            + size_of_val(&self.touching[..])
            + data.sum::<usize>()) as u64
    }
}

impl Parcel {
    pub fn new(span: Span, mut contents: Contents, depot: &Arc<Depot>) -> Arc<Self> {
        contents.entities.sort_unstable_by_key(|entity| entity.id);
        contents.entities.shrink_to_fit();
        let entities = contents.entities.iter();
        let label = Label {
            span,
            extent: entities.clone().map(Entity::extent).fold(Extent::EMPTY, Extent::union),
            entities: entities.len() as u64,
            set_aside: entities.clone().filter(|entity| entity.set_aside).count() as u64,
            bytes: contents.bytes(),
            digest: contents.digest(),
            models: entities.filter_map(|entity| entity.kind.blueprint.model).collect(),
        };
        let parcel = Arc::new(Self { label, depot: depot.clone(), slot: Slot::empty(), deposit: Mutex::default() });
        parcel.slot.fill(contents.into(), depot.admit(parcel.lot()));
        parcel
    }

    pub(super) fn from_stored(stored: StoredParcel, vault: &Arc<dyn Vault>, depot: &Arc<Depot>) -> Arc<Self> {
        let deposit = Some(Deposit::existing(stored.blob, vault)).into();
        Self { label: stored.label, depot: depot.clone(), slot: Slot::empty(), deposit }.into()
    }

    fn lot(self: &Arc<Self>) -> Lot {
        let (extent, bytes) = (self.label.span.extent(self.depot.cell_size), self.label.bytes);
        Lot {
            cargo: Arc::downgrade(self) as _,
            space: self.label.span.space,
            extent,
            bytes,
            is_generated: false,
            read_in: None,
        }
    }

    fn deposit(&self) -> MutexGuard<'_, Option<Deposit>> {
        self.deposit.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether it is in memory. Nothing that a tick computes may depend on that.
    pub fn is_resident(&self) -> bool {
        self.slot.resident(Need::Glance).is_some()
    }

    /// What it holds, for a tick, which waits if it has to be read.
    pub fn open(self: &Arc<Self>) -> Result<Arc<Contents>, Halt> {
        self.get(Need::Tick)
    }

    /// What it holds, without keeping that in memory.
    pub fn peek(self: &Arc<Self>) -> Result<Arc<Contents>, Halt> {
        self.get(Need::Glance)
    }

    /// What it holds, read from its vault first if need be.
    pub fn get(self: &Arc<Self>, need: Need) -> Result<Arc<Contents>, Halt> {
        self.slot.get(&self.depot, need, || self.read(), |_| self.lot())
    }

    fn read(&self) -> Result<Arc<Contents>, Halt> {
        let decode = |bytes: &[u8]| {
            let Record { entities, joints, touching } = ciborium::from_reader(bytes).map_err(data::describe)?;
            Ok(Arc::new(Contents { entities: entities.open(&self.depot.kinds)?, joints, touching }))
        };
        self.fetch()
            .and_then(|bytes| decode(&bytes).map_err(|problem| self.unreadable(problem)))
            .map_err(Halt::Unreadable)
    }

    fn fetch(&self) -> Result<Vec<u8>, String> {
        let deposit = self.deposit().clone().expect("a parcel is unloaded only once it is stored");
        deposit.fetch().map_err(|problem| self.unreadable(problem))
    }

    pub(super) fn unreadable(&self, problem: String) -> String {
        let span = self.label.span;
        format!("the stored {span} can't be read: {problem}. Nothing was overwritten; restore that file from a backup")
    }

    /// Puts it in `vault`, unless it is there already.
    pub(super) fn store(&self, vault: &Arc<dyn Vault>) -> Result<StoredParcel, String> {
        let stored = self.deposit().as_ref().filter(|deposit| deposit.is_in(vault)).map(|deposit| deposit.id);
        let blob = match stored {
            Some(blob) => blob,
            None => {
                let bytes = self.slot.resident(Need::Glance).map_or_else(|| self.fetch(), |all| self.encode(&all))?;
                let deposit = Deposit::make(&bytes, vault)?;
                self.deposit().insert(deposit).id
            }
        };
        Ok(StoredParcel { label: self.label.clone(), blob })
    }

    fn encode(&self, Contents { entities, joints, touching }: &Contents) -> Result<Vec<u8>, String> {
        let record = Record {
            entities: Batch::of(entities.iter().cloned()),
            joints: joints.clone(),
            touching: touching.clone(),
        };
        let mut bytes = Vec::new();
        ciborium::into_writer(&record, &mut bytes).map_err(|error| error.to_string())?;
        if bytes.len() > MAX_PARCEL_BYTES {
            let span = self.label.span;
            return Err(format!("the frozen {span} takes more than {MAX_PARCEL_BYTES} bytes; use a smaller cell_size"));
        }
        Ok(bytes)
    }
}

impl Cargo for Parcel {
    fn unload(&self, vault: &Arc<dyn Vault>) -> Result<(), String> {
        // Any vault will do, so a replay leaves in its save what it found there.
        if self.deposit().is_none() {
            self.store(vault)?;
        }
        self.slot.clear();
        Ok(())
    }
}

impl fmt::Debug for Parcel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label.fmt(f)
    }
}
